"""What a request is about, masked: words from a fixed list, or plain lower-case nouns, and never a name or number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memtend.language.corrections import own_sentences
from memtend.language.lexicon import grammar
from memtend.language.lexicon.tasks import ACTIVITIES, THINGS, WHOLE_TASKS
from memtend.language.lexicon.verbs import VERBS
from memtend.language.negation import NOT
from memtend.language.terms import stem
from memtend.language.words import Kind, split

_ACTIVITY = {stem(word): word for word in ACTIVITIES} | {"cancel": "cancelling", "summaris": "summarizing"}
_THING = {
    form: word for word in THINGS for form in (word.lower(), re.sub(r"(?<!s)s$", "", re.sub("ies$", "y", word)).lower())
}
_REQUEST = re.compile(
    r"\b(?:help(?: me| us)?(?: out)?(?: (?:with|to|on))?|assist(?:ance| me)?(?: (?:with|in))?|advice (?:on|about|for)"
    r"|(?:can|could|would) you(?: please)?(?: help(?: me| us)?(?: (?:with|to))?)?|tips (?:on|for)|questions? about"
    r"|how (?:do|can|should|would) (?:i|we)|how to|(?:want|need|like|trying|looking|hoping) (?:to|you to)|my goal is to"
    r"|(?:i|we) need(?! to| you| help)"
    r"|looking for|(?:i'm|i am) (?:working on|struggling with|stuck on|training for|preparing for)"
    r"|(?:^|(?<=, ))(?:please|let's)|^(?=\w+ (?:me|my|an?|the|this|these|some)\b))\b ?",
    re.I,
)
_DECLINED = re.compile(rf"\b(?:{NOT}|no|thanks?|thank you|appreciate)\b[^,;]{{0,20}}$", re.I)
_INTRODUCE = grammar.words("a an the my our some about with")
_MOSTLY_VERBS = grammar.words("book return post")
_REACH = 8  # words after the request's opening
_VAGUE = grammar.words(
    """something anything everything thing things stuff one bit lot way idea ideas question questions help today
    tomorrow upcoming same most cheapest
    time some more few other another next last new good best better quick little please again
    also really just first day week month year weekend detail details information example examples advice tips
    soon great difference differences kind type"""
)


@dataclass(frozen=True, order=True)
class Topic:
    thing: str
    activity: str = ""
    general: bool = True
    """False for a noun that is not on the list, which could be private."""

    def __str__(self) -> str:
        return f"{self.activity} {self.thing}".strip()


def topics(message: str) -> dict[Topic, str]:
    """The topics of what the user asks for, each with its sentence."""
    found: dict[Topic, str] = {}
    for sentence in own_sentences(message):
        text = sentence.replace("’", "'")
        for opening in _REQUEST.finditer(text):
            if not _DECLINED.search(text[: opening.start()]):
                introduced = opening[0].lower().endswith(("with ", "on ", "about ", "for "))
                found = dict.fromkeys(_topics(text[opening.end() :], introduced=introduced), sentence) | found
    return found


def _topics(request: str, *, introduced: bool) -> Iterator[Topic]:
    words = re.findall(r"[\w@./+#'-]*\w", re.split(r"[,;:]| (?:because|but|so|since|not) ", request)[0])[:_REACH]
    if not words:
        return
    first = words[0].lower()
    activity = _ACTIVITY.get(stem(first), "")
    if activity in WHOLE_TASKS:
        yield Topic("", activity)
    rest = words[1:] if activity or first in VERBS else words
    direct = True  # still inside the activity's own object
    in_noun_phrase = bool(activity) or introduced
    for word, following in zip(rest, [*rest[1:], "."], strict=False):
        direct = direct and word.lower() not in grammar.PREPOSITIONS | grammar.CONJUNCTIONS
        if word.lower() in _INTRODUCE:
            in_noun_phrase = True
        elif thing := _thing(word):
            yield Topic(thing)
            if activity and direct and not _thing(following):
                yield Topic(thing, activity)
        elif in_noun_phrase and _is_plain_noun(word):
            yield Topic(word, general=False)
        else:
            in_noun_phrase = False


def _thing(word: str) -> str | None:
    return None if word.lower() in _MOSTLY_VERBS else _THING.get(word.lower())


def _is_plain_noun(word: str) -> bool:
    if not re.fullmatch(r"[a-z]{4,20}", word) or word in _VAGUE or word in VERBS or word.endswith(("ly", "ed")):
        return False
    return all(part.kind is Kind.WORD and part.text not in grammar.PEOPLE for part in split(word))
