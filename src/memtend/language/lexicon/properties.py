"""Which properties take one value at a time, and which values exclude each other."""

from memtend.language.lexicon.grammar import words

# "The X is V" for these nouns has one answer, if V is a name, number, date or identifier.
SINGLE_NOUNS = words(
    """girlfriend boyfriend codename
    accountant address age assignee balance bank birthday budget capacity capital car carrier ceo cfo chair
    chairman chairperson city coach code company cost count country cto currency date day deadline dentist desk
    difficulty director doctor domain dose duration email employer endpoint executive extension fee gp gym handle head
    headcount headquarters height home host hostname id insurer interval key landlord laptop lead lifetime limit
    location manager mayor minister number office officer owner password path period pharmacy phone pin port
    postcode president price quota rate region release rent resolution room salary school score size spouse
    supplier target temperature therapist threshold time timeout timezone token total ttl university url username
    value venue version weight window"""
)
# For these, V may also be an ordinary word.
LABEL_NOUNS = words(
    """job
    algorithm branch browser channel colour editor encoding engine font format framework frequency grade
    level locale major method mode model name nickname occupation os phase plan position priority profession
    pronoun rank religion role schedule setting severity shell stage state status strategy surname theme tier
    title type"""
)
# Any noun has one value after these: "favourite band", "default model".
SINGLING = words(
    "top best only favourite preferred default current main primary latest official maximum minimum native emergency"
)
MANY_NOUNS = words(
    """friend child son daughter sister brother sibling cousin colleague neighbour client customer member student
    pet dog cat hobby interest skill allergy goal task todo note tip idea rule reminder fact preference like dislike
    issue bug risk concern dependency feature requirement tag topic example error warning lesson decision question
    strength weakness medication project trip session class practice bus train tram ferry"""
)

# A verb with its preposition that gives one value, and the noun for the same property.
_PROPERTY_OF = """
live in=home,live at=address,base in=home,settle in=home,work at=employer,work for=employer,employ by=employer,
employ at=employer,work as=title,report to=manager,manage by=manager,supervise by=manager,lead by=lead,head by=lead,
chair by=chair,own by=owner,assign to=assignee,marry to=spouse,engage to=fiance,date=partner,locate in=location,
locate at=location,locate on=location,headquarter in=headquarters,born in=birthplace,born on=birthday,
die in=deathplace,die on=deathday,cost=price,price at=price,weigh=weight,earn=salary,name=name,due=deadline,
due on=deadline,due by=deadline,due in=deadline,due at=deadline,listen on=port,expire on=expiry,expire in=expiry,
expire after=expiry,expire at=expiry,renew on=renewal,renew in=renewal,limit to=limit,cap at=limit,pin to=version,
pin at=version,study at=school,enrol at=school,enroll at=school,major in=major,
commute by=commute,run in=host,answer in=language,
sell for=price,go by=name,bank with=bank,default to=default,
point to=target,point at=target,host on=host,host in=host,host at=host,host by=host,deploy in=host,time after=timeout
"""
PROPERTY_OF = dict(entry.strip().split("=") for entry in _PROPERTY_OF.split(","))

# "My friend" need not be the same friend twice.
ONE_OF_SEVERAL = words("friend colleague cousin neighbour client uncle aunt niece nephew student teammate roommate")
COLOURS = words("black white red green blue yellow brown blonde grey pink purple orange silver")

MANY_PREDICATES = words("allergic intolerant interested good fluent afraid fan member friend familiar skilled proud")
CHANGE_VERBS = words(
    """move switch change migrate upgrade downgrade update reschedule postpone push bump raise increase reduce lower
    decrease drop cut extend shorten shift rename promote demote transfer reassign relocate rise grow fall go bring
    slip relicense repartition revise adjust convert reset delay rewrite"""
)
# "Stopped running", "sold the Civic", and what each of them can end.
ENDS = {
    "stop": "",
    "quit": "",
    "cease": "",
    "abandon": "use follow work build write make develop",
    "drop": "use take follow support study",
    "sell": "own have drive ride use",
    "cancel": "have subscribe use pay",
    "leave": "work employer member attend",
    "resign": "work employer",
    "retire": "work employer teach use",
    "uninstall": "use have run",
    "unsubscribe": "subscribe",
    "finish": "read take work study write watch",
    "graduate": "study school attend student",
    "recover": "have suffer",
    "outgrow": "have allergic",
}


# One thing has one of these at a time.
_EXCLUSIVE = """
true false|yes no|enable disable|active inactive paused suspended archived deprecated|lock unlock|public private
open reopened blocked pending ongoing unreviewed closed resolved done complete finished merged fix
ontrack delayed late blocked paused|paid unpaid overdue|online offline
approved rejected pending denied|broken fix working|pass fail|optional required mandatory|available unavailable
single divorced widowed married engaged|engaged married|vegan vegetarian pescatarian omnivore carnivore
employed unemployed retired|remote hybrid onsite|dark light|metric imperial|celsius fahrenheit|tabs spaces
concise detailed long|hot cold|big small|high low|new old|synchronous asynchronous|valid invalid
allow block forbid ban|single double
stable unstable|alpha beta|pre post|compliant noncompliant|formal casual informal|window aisle
morning afternoon evening|full part|mutable immutable|visible hidden|free paid
junior mid senior staff principal|beginner intermediate advanced
hourly daily nightly weekly fortnightly monthly quarterly yearly
debug info warn warning error trace|low medium high critical
tea coffee|email phone sms slack text|healthy unhealthy down
"""
EXCLUSIVE = [group.split() for line in _EXCLUSIVE.split("\n") if line for group in line.split("|")]

# Things that do the same job, so that a switch to one leaves the other.
_ALTERNATIVES = """
vim neovim emacs vscode sublime intellij pycharm atom zed cursor helix nano webstorm eclipse
macbook thinkpad dell surface chromebook|bash zsh fish powershell
postgresql mysql mariadb sqlite mongodb dynamodb oracle cockroachdb cassandra|redis memcached valkey
npm yarn pnpm bun|pip poetry uv conda pipenv|webpack vite rollup esbuild parcel|jest vitest mocha|pytest unittest
react vue angular svelte|django flask fastapi rails express|maven gradle bazel|terraform pulumi cloudformation
nginx apache caddy traefik
aws azure gcp heroku vercel netlify cloudflare digitalocean hetzner render fly|github gitlab bitbucket
jenkins circleci travis buildkite github gitlab|jira linear asana trello shortcut clickup|slack teams discord
zoom meet teams webex|notion obsidian evernote confluence roam|figma sketch|kafka rabbitmq sqs nats
datadog grafana loki elasticsearch prometheus splunk|stripe paypal adyen braintree|sendgrid postmark mailgun ses
spotify tidal deezer
lastpass bitwarden dashlane|wordpress ghost squarespace wix
gmail outlook fastmail protonmail|salesforce hubspot pipedrive|train bus bike car tram subway metro
"""
# The same, but one thing often runs on, or is made with, several of them.
_SIDE_BY_SIDE = """
windows macos linux ubuntu fedora debian arch nixos mac|chrome firefox safari edge brave arc opera
iphone android pixel galaxy samsung|python java go rust typescript javascript ruby kotlin swift scala php elixir
"""
ALTERNATIVES = [
    group.split() for line in (_ALTERNATIVES + _SIDE_BY_SIDE).split("\n") if line for group in line.split("|")
]
OCCUPATIONS = words(
    """engineer developer programmer designer manager director analyst scientist researcher teacher professor nurse
    doctor lawyer accountant consultant architect chef student intern pharmacist journalist editor lead officer
    assistant administrator specialist technician recruiter barista waiter cashier driver electrician plumber"""
)

COMMON_WORDS = (
    SINGLE_NOUNS
    | LABEL_NOUNS
    | SINGLING
    | MANY_NOUNS
    | MANY_PREDICATES
    | CHANGE_VERBS
    | frozenset(ENDS)
    | words(
        """someone everyone daily weekly monthly yearly nightly team meeting service server database application
        correction actually please new old several standup invoice ticket order sprint"""
    )
)
