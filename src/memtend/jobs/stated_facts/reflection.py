"""How much a stated fact matters, and which episodes are significant."""

import re

from memtend.language.speech.stated import DISLIKES, LIKES, Stated

_VITAL = re.compile(
    r"\b(?:allerg|anaphyla|intoleran|diagnos|diabet|asthma|epilep|pregnan|medication|insulin|surgery|disab|wheelchair"
    r"|co?eliac|cancer|hospital)",
    re.I,
)
_MILESTONE = re.compile(
    r"\b(?:married|engaged|divorced|born|gave birth|died|passed away|funeral|graduated|promoted|laid off|fired|retired"
    r"|adopted|moved|new job|(?:quit|lost) my job|bought an? (?:house|flat|home|apartment)|accident|broke up)\b",
    re.I,
)


def importance(fact: Stated) -> float:
    if _VITAL.search(fact.text):
        return 0.9
    if is_significant(fact) or (fact.claim and fact.claim.attribute not in (LIKES, DISLIKES)):
        return 0.7
    return 0.5 if fact.kind == "semantic" else 0.4


def is_significant(fact: Stated) -> bool:
    return fact.kind == "episodic" and bool(fact.feedback or _VITAL.search(fact.text) or _MILESTONE.search(fact.text))
