"""What a message states about its writer. Capture and the `stated_facts` job both read messages with this."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from memtend.language import secrets
from memtend.language.speech import attributes, dates, lasting, reflection
from memtend.language.speech.plain import Plain, leaves_i_as_subject, plain, predicates, sets_the_scene, without_lead_in
from memtend.language.speech.spans import Span, spans
from memtend.language.speech.stated import GOAL, Claim, Stated
from memtend.language.speech.tastes import Tastes
from memtend.language.speech.vocabulary import KIN, any_of

MAX_MESSAGE = 20_000
"""Characters. What comes later in a message is taken for a pasted document."""
MAX_CLAUSE = 500
"""Characters. A longer run of words without a break is not somebody talking."""
_GIVES_NAME = re.compile(r"\W*(?:please |just )?call me\b", re.I)
_SLIP = re.compile(
    r"\W*(?:(?:sorry|oops|no|wait|err?|actually)\W+)*(?:I meant? (?!I\b)(?-i:[A-Z\d])|scratch that\b"
    r"|(?:wait|oops)\W+that(?:['’]s| is) (?:wrong|not right)"
    r"|but (?:I )?(?:turned it down|(?:quit|left|(?:came|moved) back)(?= after|[.!]|$)))",
    re.I,
)
_ABOUT_ANOTHER = re.compile(
    rf"(?i:s?he|they|(?:my|our) {any_of(KIN)}s?)\b(?! and I)|(?!It|Th|Life|Work|Everything)[A-Z][a-z]+ (?:is|was|has) "
)
_TOPICS = {
    "work": re.compile(r"\b(?:jobs?|employers?|compan(?:y|ies)|work(?:ing)? (?:at|for)|(?:left|quit) [A-Z])"),
    "move": re.compile(r"\b(?:I|[Ww]e)(?:['’]ve)? (?:\w+ )?(?:moved|relocated)\b(?! (?:my|the|our|it)\b)"),
}
_DANGLING = re.compile(r"\b(?:it|that|them|they|ones?)\b", re.I)
_DASHES = ("-", "--", "–", "—", ":")
_THIRD_PERSON = {"my": "their", "me": "them", "myself": "themselves", "I am": "they are", "I": "they"}
_FIRST_PERSON = re.compile(r"\b(?:my|me|myself)\b|(?<=[a-z] )(?<!Part )(?<!War )I(?: am)?\b(?= [a-z])")


@dataclass(frozen=True)
class _Clause:
    span: Span
    plain: Plain
    claims: list[Claim]
    sort: lasting.Sort | None
    """Set if it is kept in its own words."""
    rest: list[str]
    """What it says beside its claims."""


def stated(message: str, at: datetime | None = None, speaker: str | None = None) -> list[Stated]:
    """`at` is when the message was written, and `speaker` its `name` where several people talk."""
    found: dict[str, Stated] = {}
    before: Span | None = None
    for _, grouped in groupby(_readable(message), key=lambda span: span.sentence):
        sentence = list(grouped)
        for fact in _in_sentence(message, sentence, before, speaker):
            if not secrets.touches(fact.quote, message[:MAX_MESSAGE]):
                found.setdefault(fact.text, dated(fact, at))
        before = replace(sentence[-1], start=sentence[0].start)
    return _new_values_first(list(found.values()))


def _new_values_first(facts: list[Stated]) -> list[Stated]:
    """In "I no longer live in Lisbon, I live in Porto", the new home is all there is to keep."""
    given = {fact.claim.attribute for fact in facts if fact.claim and not (fact.claim.denied or fact.claim.many)}
    kept, moot = [], []
    for i, fact in enumerate(facts):
        if any(_reaffirms(later.claim, fact.claim) for later in facts[i + 1 :]):
            continue
        if fact.claim and fact.claim.denied and (fact.claim.attribute in given or fact.claim.only_retracts):
            moot.append(replace(fact, claim=replace(fact.claim, only_retracts=True)))
        else:
            kept.append(fact)
    return [*kept, *moot]


def _reaffirms(later: Claim | None, ended: Claim | None) -> bool:
    """ "I used to hate olives, and I can't stand them now" ends nothing."""
    if not (later and ended and ended.denied) or later.denied:
        return False
    return (later.attribute, later.value) == (ended.attribute, ended.value)


def own_sentence(words: str, speaker: str | None) -> str:
    words = " ".join(without_lead_in(words).split()).rstrip(" ,;:?")
    words = words[:1].upper() + words[1:] + ("" if words.rstrip("\"”'").endswith((".", "!", "。")) else ".")
    return f"{speaker} said: {words}" if speaker else words


def _readable(message: str) -> list[Span]:
    kept: list[Span] = []
    found = spans(message[:MAX_MESSAGE])
    cut_off = found[-1].sentence if len(message) > MAX_MESSAGE and found else None
    for span in (span for span in found if span.sentence != cut_off):
        own = span.mood == "asserted" or (span.mood == "requested" and _GIVES_NAME.match(span.text))
        if not own or len(span.text) > MAX_CLAUSE or lasting.holds_secret(span.text):
            continue
        if _SLIP.match(message, span.end):  # what follows takes it back: "Porto, sorry, I mean Braga"
            continue
        if kept and message[kept[-1].end : span.start] == ", " and sets_the_scene(kept[-1].text):
            start = kept.pop().start
            span = replace(span, start=start, text=message[start : span.end])
        kept.append(span)
    return kept


def _read(message: str, sentence: list[Span], before: Span | None) -> list[_Clause]:
    whole = message[sentence[0].start : sentence[-1].end]
    tastes, topics = Tastes(whole), frozenset(name for name, words in _TOPICS.items() if words.search(whole))
    clauses: list[_Clause] = []
    for span in sentence:
        last = clauses[-1].plain.text if clauses else without_lead_in(before.text) if before else ""
        follows_i = bool(clauses) and leaves_i_as_subject(last)
        said = plain(span.text, follows_i=follows_i, follows_another=bool(_ABOUT_ANOTHER.match(last)))
        if clauses and clauses[-1].plain.to_remember and not clauses[-1].plain.text:  # "Remember: ..."
            said = replace(said, to_remember=True)
        clauses.append(_clause(span, replace(said, topics=topics), tastes))
    return clauses


def _clause(span: Span, said: Plain, tastes: Tastes) -> _Clause:
    claims, unread = [], []
    for part in predicates(said.text):
        found = [*attributes.claims(part, said), *tastes.claims(part, said)]
        claims += found
        if _says_more(part, found) and lasting.sort_of(replace(said, text=part)):
            unread.append(part)
    if any(claim.attribute not in attributes.COMPANIONS for claim in claims):
        # Kept whole, "I live in Leeds and own a boat" would outlast the home.
        return _Clause(span, said, claims, None, unread)
    return _Clause(span, said, claims, (lasting.sort_of(said) or "fact") if unread else None, [])


def _says_more(clause: str, claims: list[Claim]) -> bool:
    """ "My sister Ana runs a bakery" gives her name, and more."""
    if any(claim.attribute not in attributes.COMPANIONS for claim in claims):
        return False
    return not claims or not clause.endswith(claims[-1].value) or clause.startswith(("I adopted", "we adopted"))


def _in_sentence(message: str, sentence: list[Span], before: Span | None, speaker: str | None) -> Iterator[Stated]:
    clauses = _read(message, sentence, before)
    for i, clause in enumerate(clauses):
        for claim in clause.claims:
            # Where "it" stands for the value, the quote reaches back to what names it.
            naming = next(
                (c for c in reversed(clauses[: i + 1]) if claim.value.strip("\"'“”").lower() in c.span.text.lower()),
                clause,
            )
            wording = _FIRST_PERSON.sub(lambda word: _THIRD_PERSON[word[0]], claim.wording)
            yield Stated(f"{speaker or 'User'}{wording}.", message[naming.span.start : clause.span.end], claim=claim)
        yield from (Stated(own_sentence(part, speaker), clause.span.text) for part in clause.rest)
    for span in (clause.span for clause in clauses if reflection.is_feedback(clause.plain.text)):
        yield Stated(own_sentence(span.text, speaker), span.text, "episodic", feedback=True)
    for run in _runs(message, clauses):
        start, sort = run[0].span.start, next(clause.sort for clause in run if clause.sort)
        if (
            sort == "goal"
            and before
            and _DANGLING.search(run[0].plain.text)
            and not message[before.end : start].strip()
        ):
            start = before.start
        quote = message[start : run[-1].span.end]
        goal = Claim(GOAL, run[0].plain.text, "", many=True) if sort == "goal" else None
        yield Stated(own_sentence(quote, speaker), quote, "episodic" if sort == "event" else "semantic", goal)


def _runs(message: str, clauses: list[_Clause]) -> Iterator[list[_Clause]]:
    """Neighbouring clauses that are kept together, since one often needs the other to be understood."""
    run: list[_Clause] = []
    for before, clause in zip([None, *clauses], clauses, strict=False):
        joined = bool(run) and len(message[run[-1].span.end : clause.span.start]) <= 4
        detail = joined and not clause.claims and lasting.is_detail(clause.plain.text)
        if run and not (joined and (clause.sort or detail)):
            yield run
            run = []
        if not run and clause.sort and before and _explains(message, before, clause):
            run.append(before)
        if clause.sort or detail:
            run.append(clause)
    if run:
        yield run


def _explains(message: str, before: _Clause, clause: _Clause) -> bool:
    leans = _DANGLING.search(clause.plain.text) or message[before.span.end : clause.span.start].strip() in _DASHES
    beside = clause.span.start - before.span.end <= 4
    return bool(leans) and beside and not before.claims and lasting.is_context(before.plain.text)


def dated(fact: Stated, said_at: datetime | None) -> Stated:
    if fact.claim and fact.claim.wording:
        return replace(fact, at=said_at)
    if said_at is None:
        return fact  # its "yesterday" stays as it is, and verify flags it
    resolved = dates.resolve(fact.text, said_at) if fact.kind == "episodic" else None
    return replace(fact, text=dates.annotate(fact.text, said_at), at=min(resolved.at, said_at) if resolved else said_at)
