"""Finds where a user tells the assistant to behave differently, and says when two such remarks ask for one thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from memtend.language.lexicon.grammar import GLUE
from memtend.language.lexicon.verbs import VERBS
from memtend.language.manners import Manner, manners_asked_for
from memtend.language.negation import NOT
from memtend.language.speech.spans import spans
from memtend.language.words import Kind, split, stems

MAX_RULE = 200
_MAX_MESSAGE = 4_000
_ECHO_WORDS = 6


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.I)


_LASTING = r"from now on|in (?:the )?future|going forward|next time|every time|as a rule"
_REMINDER = (
    r"(?:as |like )?i(?:'ve| have)?(?: already| just)? (?:told you|asked(?: you)?|said|keep (?:telling|asking) you)"
    r"(?: (?:before|already|again|earlier|last time|yesterday))?(?: that)?"
    r"|how (?:many times|often) (?:do|must|have) i (?:have to )?(?:tell|told|say|ask|asked)(?: you| it| this)?"
)
_POLITE = (
    r"(?:can|could|would|will) you|i wish you(?:'d| would)"
    r"|i(?: want| need|'d like| would like|'d prefer| prefer|'d rather| would rather) you"
)
_LEAD_IN = _pattern(
    rf"(?:\W*(?:{_LASTING}|{_REMINDER}|{_POLITE}|you (?:should|must|need to|have to)|remember|make sure(?: you)?"
    r"|once again|no(?=,)|nope|wrong|again|please|pls|just|and|but|so|also|ok|okay|oh|ugh|hey|look|actually|seriously"
    r"|sorry|to)\b)*\W*"
)
_CLAUSE_BREAK = _pattern(r"[;:]| [-–—] |[–—]|,? (?:because|since|but)\b|, (?=(?:i|it|that|they|you|we|please)\b)")
_NEXT_CLAUSE = _pattern(r", (?=(?:always|never|don't|do not|stop|use)\b)")
_TRAILER = _pattern(rf"(?:\W+(?:please|pls|thanks|thank you|again|any ?more|ok|okay|{_LASTING}))*[\s.!?,]*$")
_STANDING = _pattern(
    rf"(?<!-)\b(?:always|never|n't ever|not ever|stop|quit|no more|you keep|{_LASTING}|{_REMINDER})\b(?!-)"
    r"|^\W*(?:once )?again\b|\byou (?:forgot|did it|\w+ed)\b.* again\b"
)
_OBJECTS = _pattern(
    r"^\W*(?:no|nope|wrong|actually)[,.!:]|\b(?:that's|that is|this is) (?:wrong|incorrect|not)\b"
    r"|\binstead of\b|, not\b"
)
_SCOPE = _pattern(r"(?:when(?:ever)?|if|for|in) (?!(?:the )?future|that case|fact|any case|now|example)[^,]{3,60}, ")
_PREFERS = _pattern(r"i (?:prefer|always want|always prefer|never want) (?!to\b)")
_NONE_OF = _pattern(r"\W*no ((?!thanks|thank|worries|problem|need|rush)\w+(?: \w+){0,2}),? please\W*$")
_SHOULD = _pattern(r"(?!(?:i|we|it|that|this|there|they)\b)[\w -]{3,40} (?:should|must)(?:n't| not)? \w")
_ECHO_START = _pattern(r"(?:for|i (?:want|wanted|meant|need|needed)|you (?:forgot|left out|missed))\b(?: to)? ?")
_FORBIDS = _pattern(r"(?:don't|dont|do not|not to|not|never|stop|quit|avoid|no more|you (?:shouldn't|mustn't))\b ?")
_KEEPS_DOING = _pattern(r"(?:why do )?you keep (?=\w+ing\b)")
_NEGATED = _pattern(r"(?:not to|not|you (?:shouldn't|mustn't)|i (?:don't like|dislike|hate)(?: it)? when you) (\w+)")
_CONTRAST = _pattern(rf"\b(?:{NOT}|instead of|rather than|without)\b")
_STAGES = re.compile(r"(?:imagine|pretend|suppose)\b", re.I)  # what follows holds for that scene alone
_STILL_MEANT = _pattern(r"i wish (?:you|your|the)\b|(?:if|when|whenever) (?:you|i ask)\b(?! (?:were|could|had)\b)")
_NO_VERB = _pattern(r"|\w{2,}(?:ing|ed|ly|ful|[^s]s)|good|nice|happy|great|glad|fun|late|busy|such|so")
_IDIOM = _pattern(
    r"(?:never ?mind|(?:don't|do not) (?:worry|get me wrong|mention it|know|think|have|mind|want|need|see|remember"
    r"|understand|care|feel|you|i|we)|stop (?:by|at|in|over)|never (?:been|had|seen|heard|thought|tried|knew|\w+ed))\b"
)
_ONE_OFF = _pattern(r"\b(?:this time|for now|just this once|today|tonight|tomorrow|yet|right now|for this|this one)\b")
_POINTS = _pattern(r"\b(?:it|this|that|these|those|them|one)\b")
# Verbs for a way of working. "Book" and "cancel" are tasks, and make a rule only after "always" or "never".
_COMMANDS = frozenset(
    """use answer reply respond cite include format indent address refer sign spell quote link confirm ask show call put
    give list explain mention sort round label attach summarize summarise be keep write start begin end add leave stick
    say speak talk follow wrap number name state provide prefer display print capitalize capitalise double-check verify
    run skip omit treat express present report convert""".split()
)
_LIGHT = stems(
    """prefer want use user always never ever not no stop quit avoid please instead rather more any give put add include
    say word write well"""
)


@dataclass(frozen=True)
class Correction:
    quote: str
    rule: str
    """The user's own command if there is one, or else the manner's."""
    manner: Manner | None = None
    wishes: frozenset[str] = frozenset()
    """The command's stems, with + before what is wanted and - before what is not."""
    echo: bool = False
    """It can repeat a correction, as "again: pytest" does, but is too little to be one."""

    def agrees(self, other: "Correction") -> bool:
        return self.manner == other.manner if self.manner and other.manner else self.worded_alike(other)

    def worded_alike(self, other: "Correction") -> bool:
        shared, fewer = len(self.wishes & other.wishes), min(len(self.wishes), len(other.wishes))
        most = shared > 0 and shared >= 0.7 * fewer and shared >= 0.3 * len(self.wishes | other.wishes)
        return most and not self.opposes(other)

    def opposes(self, other: "Correction") -> bool:
        if self.manner and other.manner:
            return self.manner.aspect == other.manner.aspect and self.manner != other.manner
        reversed_ = {("-" if wish[0] == "+" else "+") + wish[1:] for wish in self.wishes} & other.wishes
        return len(reversed_) > len(self.wishes & other.wishes) and 2 * len(reversed_) >= len(self.wishes)


def corrections(message: str, *, answered: bool) -> list[Correction]:
    """Before the assistant has `answered`, only what is said to hold from then on counts."""
    found: list[Correction] = []
    objects = answered and bool(_OBJECTS.search(message[:_MAX_MESSAGE].replace("’", "'")))
    for quote in own_sentences(message):
        sentence = " ".join(quote.replace("’", "'").split())
        standing = bool(_STANDING.search(sentence))
        if _ONE_OFF.search(sentence) or not (answered or standing):
            continue
        commands = list(_commands(sentence, standing=standing, objects=objects))
        found += [read_rule(command, quote) for command in commands]
        if answered and not commands and (standing or objects or "please" in sentence.lower()):
            found += [replace(read_rule(echo, quote), echo=True, manner=None) for echo in _echoes(sentence)]
        named = {correction.manner for correction in found}
        found += [
            Correction(quote, manner.rule, manner) for manner in manners_asked_for(sentence) if manner not in named
        ]
    return [correction for correction in found if correction.manner or correction.wishes]


def own_sentences(message: str) -> list[str]:
    """Without what is pasted, joked, reported or only supposed."""
    own = []
    for _, group in groupby(spans(message[:_MAX_MESSAGE]), key=lambda span: span.sentence):
        clauses = list(group)
        if _STAGES.match(clauses[0].text):
            break
        meant = clauses[0].mood != "supposed" or _STILL_MEANT.match(clauses[0].text)
        if meant and all(c.mood not in ("pasted", "reported") for c in clauses):
            own.append(message[clauses[0].start : clauses[-1].end])
    return [sentence for sentence in own if len(sentence) <= 2 * MAX_RULE]


def read_rule(rule: str, quote: str = "") -> Correction:
    command = rule[scope.end() :] if (scope := _SCOPE.match(rule)) else rule
    forbidding = _FORBIDS.match(command)
    first, *rest = _CONTRAST.split(command[forbidding.end() if forbidding else 0 :], maxsplit=1)
    signed = zip("--" if forbidding else "+-", (first, *rest), strict=False)
    wishes = {sign + w.stem for sign, part in signed for w in split(part) if w.is_content and w.stem not in _LIGHT}
    return Correction(quote, rule, next(iter(manners_asked_for(rule)), None), frozenset(wishes))


def _commands(sentence: str, *, standing: bool, objects: bool) -> Iterator[str]:
    if none_of := _NONE_OF.match(sentence):
        yield f"Do not use {none_of[1]}."
    scope = found[0] if (found := _SCOPE.match(sentence)) else ""
    for part in _CLAUSE_BREAK.split(sentence[len(scope) :]):
        for clause in _NEXT_CLAUSE.split(part) if not is_command(_bare(part)) else [part]:
            command = _bare(clause)
            if not is_command(command) or _IDIOM.match(command) or len(command) >= MAX_RULE:
                continue
            if standing or ((objects or _FORBIDS.match(command)) and not _about_one_thing(command)):
                yield f"{(scope + command)[0].upper()}{(scope + command)[1:]}."


def _echoes(sentence: str) -> Iterator[str]:
    for clause in map(_bare, _CLAUSE_BREAK.split(sentence)):
        words = clause[start.end() :] if (start := _ECHO_START.match(clause)) else clause
        if 0 < len(words.split()) <= _ECHO_WORDS and not re.match(
            r"(?:i|we|you|he|she|they|my|thanks?)\b", words, re.I
        ):
            yield re.sub(r"^no ", "no more ", words, flags=re.I)


def _bare(clause: str) -> str:
    command = _TRAILER.sub("", _LEAD_IN.sub("", clause, count=1), count=1)
    if doing := _KEEPS_DOING.match(command):
        return "stop " + command[doing.end() :]
    negated = _NEGATED.match(command)
    return "do not " + command[negated.start(1) :] if negated and negated[1].lower() in _COMMANDS | VERBS else command


def is_command(text: str) -> bool:
    first, _, rest = text.lower().partition(" ")
    if first in ("always", "only"):
        verb = rest.partition(" ")[0]
        return verb in _COMMANDS or (first == "always" and verb not in GLUE and not _NO_VERB.fullmatch(verb))
    return (
        bool(rest)
        and first != "not"
        and bool(first in _COMMANDS or _FORBIDS.match(text) or _PREFERS.match(text) or _SHOULD.match(text))
    )


def _about_one_thing(command: str) -> bool:
    """It points at something, or names a date or an id."""
    named = (w for w in split(command) if w.kind is Kind.DATE or (w.kind is Kind.CODE and re.search(r"\d\d\d", w.text)))
    return bool(_POINTS.search(command) or next(named, None))
