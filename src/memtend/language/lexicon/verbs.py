"""Verbs, so that a note can be split into subject and predicate without a tagger."""

_IRREGULAR = """
bear bore born|beat beat beaten|become became become|begin began begun|bite bit bitten|blow blew blown|
break broke broken|bring brought brought|build built built|buy bought bought|catch caught caught|
choose chose chosen|come came come|dig dug dug|draw drew drawn|drink drank drunk|drive drove driven|
eat ate eaten|fall fell fallen|feed fed fed|feel felt felt|fight fought fought|find found found|fly flew flown|
forbid forbade forbidden|forget forgot forgotten|freeze froze frozen|get got gotten|give gave given|
go went gone|grow grew grown|hang hung hung|hear heard heard|hide hid hidden|hold held held|keep kept kept|
know knew known|lead led led|learn learnt learnt|leave left left|lend lent lent|lose lost lost|make made made|
mean meant meant|meet met met|pay paid paid|ride rode ridden|ring rang rung|rise rose risen|run ran run|
say said said|see saw seen|seek sought sought|sell sold sold|send sent sent|shake shook shaken|shoot shot shot|
show showed shown|sing sang sung|sink sank sunk|sit sat sat|sleep slept slept|slide slid slid|speak spoke spoken|
spend spent spent|stand stood stood|steal stole stolen|stick stuck stuck|strike struck struck|swim swam swum|
swing swung swung|take took taken|teach taught taught|tear tore torn|tell told told|think thought thought|
throw threw thrown|understand understood understood|wake woke woken|wear wore worn|win won won|
withdraw withdrew withdrawn|write wrote written|rewrite rewrote rewritten|oversee oversaw overseen
"""
_FORMS = [entry.split() for entry in _IRREGULAR.split("|")]
BASE_FORM = {form: base for base, *forms in _FORMS for form in forms} | {"goes": "go", "has": "have", "had": "have"}
PAST_FORMS = frozenset(past for _, past, _ in _FORMS) | {"quit"}
PARTICIPLES = frozenset(participle for *_, participle in _FORMS) | frozenset(
    "set put cut read hit shut split spread quit".split()
)

# Verbs that are seldom nouns: "Anna prefers" can only be a subject and its verb.
SURE = frozenset(
    """abstain accept achieve add admire adopt adore advise agree aim allow appear apply appreciate approve arrive
    ask attend avoid bake become begin believe belong bring build buy carry celebrate choose collect come commute
    complete consider consume contain continue contribute cook create cycle decide deliver depend describe despise
    detest develop die dislike do drink drive earn eat employ enable enjoy exercise expect expire explain
    feel find finish fly follow forget get give go grow handle happen hate have hear hold hope identify
    include insist intend involve jog join keep knit know learn leave lend let lie like listen live loathe lose love
    maintain make manage mean meditate meet mention miss need observe occur operate oversee owe own pay perform
    play practice practise prefer prepare produce provide publish pursue read receive recommend refuse reject rely
    remain remember renew rent require reside retain retire ride run say see seek seem sell send serve sing sit
    sleep smoke speak specialise specialize spend stay struggle study subscribe suffer suggest supervise swim take
    teach tell tend think travel try understand use visit volunteer wake want wear weigh win wish write""".split()
)
# Verbs that are often nouns too ("the sales reports are late"), so the words around them must agree.
ALSO_NOUNS = frozenset(
    """access act answer back bill block book call cap care cause change charge chair check clean close coach code
    connect cost count cover dance date default deploy design direct draw drop end export face feed file fire fit
    focus fund head help hike host import issue keep land last launch lead lift limit link load lock log look
    mentor monitor move offer open order paint park pass pick plan point post process pull push rate reach record
    release report request restart return review rotate row scale schedule set share ship shop show sign stand
    start stop store stream support sync talk target test time track train trigger turn update value vote walk
    watch water work""".split()
)
VERBS = SURE | ALSO_NOUNS
