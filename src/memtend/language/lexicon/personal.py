"""Word lists for reading what people say about themselves."""

from memtend.language.lexicon import grammar, measures, properties
from memtend.language.lexicon.grammar import words


def any_of(listed: frozenset[str]) -> str:
    return "(?:" + "|".join(sorted(listed, key=lambda word: (-len(word), word))) + ")"


ONE_RELATIVE = words("wife husband spouse partner girlfriend boyfriend fiance fiancé fiancee fiancée mother father")
ONE_RELATIVE |= words("mum mom dad boss manager")
RELATIVES = words("son daughter sister brother cousin aunt uncle niece nephew grandson granddaughter twin")
KIN = ONE_RELATIVE | RELATIVES | grammar.PEOPLE | words("kid child children baby family grandma grandpa toddler")
PETS = words("dog cat puppy kitten rabbit hamster parrot tortoise turtle horse goldfish snake lizard ferret budgie")
ROLES = (properties.OCCUPATIONS - {"lead"}) | words(
    """writer author artist musician photographer dentist surgeon physician therapist psychologist vet veterinarian
    pilot farmer baker carpenter mechanic librarian translator paramedic midwife firefighter lecturer tutor coach
    founder ceo cto cfo freelancer entrepreneur marketer salesperson solicitor barrister attorney economist biologist
    chemist physicist mathematician historian illustrator actor actress producer physiotherapist tester owner worker
    secretary receptionist clerk cook gardener florist welder postdoc executive paralegal auditor banker dev sysadmin"""
)
DIETS = words("vegan vegetarian pescatarian pescetarian flexitarian")
LANGUAGES = words(
    """english spanish french german italian portuguese dutch swedish norwegian danish finnish icelandic polish czech
    slovak hungarian romanian bulgarian greek turkish russian ukrainian arabic hebrew persian farsi hindi urdu bengali
    tamil telugu punjabi gujarati marathi mandarin cantonese chinese japanese korean vietnamese thai indonesian malay
    tagalog swahili yoruba zulu amharic afrikaans welsh irish catalan basque serbian croatian estonian latvian
    lithuanian"""
)
CONDITIONS = words(
    """left-handed right-handed colou?r-?blind diabetic asthmatic dyslexic autistic deaf blind pregnant coeliac celiac
    married single divorced widowed engaged retired unemployed self-employed sober teetotal bilingual lactose
    gluten-free muslim jewish christian catholic hindu buddhist atheist introverted extroverted an?emic an?aemic"""
)
# One moves to these too, without moving house.
NOT_PLACES = (
    frozenset(name for group in properties.ALTERNATIVES for name in group)
    | frozenset(measures.MONTHS)
    | frozenset(measures.WEEKDAYS)
    | words(
        """postgres google microsoft apple amazon meta facebook netflix ios docker kubernetes excel marketing sales
        engineering finance hr it qa support product design management plan step chapter level room floor team
        fear hope denial peace harmony poverty luxury sin pain chaos silence terror bed town reality constant
        jeans pyjamas pajamas leggings sweatpants hoodies spreadsheets meetings production staging another next
        tears remote freelance part-time full-time nights night home work school scale speed pace time times
        weekends free fun money myself hours online decaf using verizon vodafone at&t t-mobile
        comcast chase monzo revolut hsbc barclays ibm intel nvidia uber airbnb tesla deloitte accenture openai
        office outlook premium pro asap"""
    )
)
POINTERS = words(
    """it that this these those them him her his their its you your yours yourself here there both either how what
    when where why which who whatever all such me us he she they we i"""
)
COMPANIES = words("google microsoft apple amazon meta facebook netflix stripe spotify github oracle salesforce")
OWN = properties.SINGLE_NOUNS & words(
    "accountant bank car dentist doctor gp gym laptop landlord pharmacy phone therapist username"
)
STATES = words(
    """i ok okay fine good great back here home sorry ready done sure new late busy sad happy lost well not misspelled
    misspelt spelled spelt wrong missing incorrect correct different listed written hard long private unusual also
    actually really probably usually mostly already still just showing pronounced irrelevant unimportant"""
)
