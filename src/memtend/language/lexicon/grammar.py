"""Function words, and the words that negate, hedge or narrow a statement."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = words("a an the some")
POSSESSIVES = words("his her its their our your")
BE = words("is am are was were be been being")
HAVE = words("has have had")
DO = words("do does did")
MODALS = words("will shall would can could may might should must")
AUXILIARIES = BE | HAVE | DO | MODALS
PREPOSITIONS = words(
    """about above across after against along among around as at before behind below beneath beside between by
    during for from in inside into near of on onto outside over per since than through throughout to toward towards
    under until upon via with within without"""
)
OPPOSITE_PREPOSITIONS = (
    "to from|before after|above below|over under|above under|over below|until since|until after|until from|with without"
).split("|")
CONJUNCTIONS = words("and or but")
SUBORDINATORS = words("that which who whom whose what where when whenever while if unless because although though so")
PRONOUNS = words("he she it they we him them us you there this these those himself herself itself themselves")
GLUE = ARTICLES | POSSESSIVES | AUXILIARIES | PREPOSITIONS | CONJUNCTIONS | SUBORDINATORS | PRONOUNS | {"'s"}

FIRST_PERSON = words("i me myself")
NEGATIONS = words("not no never nobody nothing none neither nor without")
# Words that can stand in for a "not": "abstains from alcohol" is "does not drink alcohol".
NEGATIVE = words(
    """dislike hate avoid abstain refuse reject lack stop quit forbid ban prohibit disallow unable unavailable
    disable off free former unpaid inactive unemployed optional single"""
)
NEGATIVE_PREFIXES = ("un", "non", "dis")

# A note with one of these does not say that the thing is so.
HEDGES = words(
    """may might could would maybe perhaps possibly probably apparently allegedly supposedly almost if unless whether
    wish wishes hope hopes hoping hoped consider considers considering think thinks thinking thought believe believes
    suspect suspects doubt doubts claims claimed denies denied pretends dreams wonders wondering intend intends
    aspires proposes proposed suggests suggested leaning"""
)
INTENTIONS = words("want plan going like aim expect need try decide ask")  # before "to"
# Adding one of these makes a claim about fewer cases, so it cannot replace the wider claim.
NARROWING = words(
    "only except when whenever while until during sometimes occasionally rarely seldom temporarily former ex"
)
QUANTIFIERS = words("all every each always most many few both any")
ADDITIVE = words("also too another additionally additional extra")
PASSING = ("right now", "at the moment", "for now", "for the moment", "today", "tonight", "this week", "temporarily")

# These say whose fact it is, or where it holds. Two notes that differ in one are about different things.
PEOPLE = words(
    """mother father parent sister brother sibling son daughter spouse wife husband partner girlfriend boyfriend
    grandmother grandfather aunt uncle cousin niece nephew friend colleague neighbour roommate manager client"""
)
SCOPES = words(
    """staging production prod development dev sandbox qa primary secondary replica backup internal external
    personal upstairs downstairs inbound outbound"""
)
SPAN_WORDS = words("week month year weekend night morning afternoon evening spring summer autumn fall winter quarter")
SHORT_SPANS = words("week weekend night morning afternoon evening")
RELATIVE_DAYS = words("today tonight yesterday tomorrow ago")

# Common words of other languages in Latin script, none of them English.
FOREIGN = words(
    """der das und ist nicht ein eine einen mit auf für von zu ich hat wohnt mag kein keine sich
    el los las una que está es muy para por con del le les une est dans pas avec sur pour il elle je ne aux
    não uma são em os usuário usuario gosta gusta vive mora che di non sono è gli della het een niet van zijn
    och är inte och ikke jest nie się bir ve değil yang dan tidak saya"""
)
