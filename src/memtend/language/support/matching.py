"""How well a claim's words match what its speaker said, and whether they match someone else better."""

from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import islice

from memtend.language.lexicon import grammar
from memtend.language.reading import MAX_CHARACTERS, VERB_STEMS, Reading
from memtend.language.support import wording
from memtend.language.support.proposition import Proposition
from memtend.language.support.transcript import SOMEONE, About, Clause, Passage, Transcript
from memtend.language.words import USER, Kind, Word
from memtend.records.conversation import Message

_WINDOW = 3  # passages: a remark, the reply and the answer to that
_SENTENCES = 3
_WORTH_A_SENTENCE = 0.08
_UNSAID_DATE = 0.25
_ECHO = 0.6
_COMMONNESS = 0.15
# How much a word counts for its speaker, if the claim has it of that speaker, or of the listener.
_OF_SPEAKER: dict[About, float] = {"self": 1.0, "continued": 0.7, "unmarked": 0.6, "listener": 0.0}
_OF_LISTENER: dict[About, float] = {"self": 0.0, "continued": 0.4, "unmarked": 0.2, "listener": 1.0}


class Match:
    def __init__(self, claim: Proposition, transcript: Transcript, *, inferred: bool = False) -> None:
        """`inferred` is for a note that does not pass as the user's word, and so may rest on the assistant's."""
        transcript = transcript.with_quotations if claim.recounts else transcript
        self.claim, self._transcript, self._inferred = claim, transcript, inferred
        self.among_people = len(transcript.speakers) > 1
        self._passages = passages = transcript.passages
        places = {key: [p for p in transcript.places.get(key, ()) if self._heard(passages[p])] for key in claim.weights}
        weights = {key: claim.weights[key] / (1 + _COMMONNESS * max(0, len(places[key]) - 1)) for key in places}
        # A date that nobody said may have been worked out from "yesterday".
        weights |= {key: _UNSAID_DATE for key in wording.keys(claim.dates) if not places[key]}
        self._weights = {key: weight / sum(weights.values()) for key, weight in weights.items()}
        self._places = sorted({place for found in places.values() for place in found})
        self.own = [passages[p] for p in self._places if self.is_witness(passages[p].message)]
        self._others = [passages[p] for p in self._places if not self.is_witness(passages[p].message)]

    def is_witness(self, message: Message) -> bool:
        """Whether this message's speaker can vouch for the claim."""
        claim = self.claim
        if claim.subject == "speaker":
            return message.name == claim.name and message.role != "tool"
        if claim.subject == "assistant":
            return message.role in ("assistant", "tool")
        if claim.subject == "user":
            return message.role == "user" and not (claim.name and message.name)
        return message.role != "assistant" or self._inferred or self.among_people

    @property
    def witness(self) -> str:
        claim = self.claim
        return claim.name or ("the assistant" if claim.subject == "assistant" else "the user")

    @cached_property
    def witnessed(self) -> list[Passage]:
        """All that the witness said, whether it matches or not."""
        return [passage for passage in self._passages if self.is_witness(passage.message)]

    @cached_property
    def readable(self) -> bool:
        """The rules and the local models are for English."""
        sample = " ".join(clause.text for passage in self.witnessed[:5] for clause in passage.clauses)[:MAX_CHARACTERS]
        return self.claim.reading.readable and Reading(sample).readable

    @cached_property
    def verbatim(self) -> bool:
        """The claim is a whole sentence or message of the witness's, perhaps after their name."""
        text = wording.plain(self.claim.reading.text.removeprefix(f"{self.witness}:"))
        own = self.own or self.witnessed
        wholes = (whole for p in own for whole in (p.message.text, *(clause.sentence for clause in p.clauses)))
        return any(len(whole) < 2 * len(text) + 9 and wording.plain(whole) == text for whole in wholes)

    @cached_property
    def own_keys(self) -> set[str]:
        return self._keys_of(self.own)

    @property
    def own_share(self) -> float:
        return max((self.cover(passage.keys) for passage in self.own), default=0.0)

    def cover(self, keys: Collection[str]) -> float:
        return sum(weight for key, weight in self._weights.items() if key in keys)

    @cached_property
    def clauses(self) -> list[Clause]:
        """The witness's clauses that share a word with the claim, best first."""
        found = (clause for passage in self.own for clause in passage.clauses if self.cover(clause.keys))
        return sorted(found, key=lambda clause: (-self.cover(clause.keys), self.differs(clause)))

    @cached_property
    def sentences(self) -> list[str]:
        """The few sentences of the witness's that between them hold most of the claim."""
        if self.own:
            return self._best_sentences(self.own)
        # With no word in common it may still follow, as "is a vegetarian" does from "I never eat meat".
        said = (c.sentence for passage in self.witnessed for c in passage.clauses if c.mood != "asked")
        return list(islice(dict.fromkeys(said), _SENTENCES)) if len(self.witnessed) <= _SENTENCES else []

    @cached_property
    def gist(self) -> str:
        """The same, whoever said them."""
        return " ".join(self._best_sentences([*self.own, *self._others]) or self.sentences)

    @cached_property
    def topic(self) -> float:
        """The share of the claim that is found in one stretch of the conversation."""
        windows = (self._passages[place : place + _WINDOW] for place in self._places)
        return max((self.cover(self._keys_of(filter(self._heard, window))) for window in windows), default=0.0)

    @cached_property
    def phrasing(self) -> float:
        return self._phrases([*self.own, *self._others])

    @cached_property
    def speaker(self) -> float:
        """From 1, if the right speaker said it all and of the right person, to -1 if someone else did."""
        mine, theirs = self._voices(self.own), self._voices(self._others)
        if self.among_people:
            return self._sum(mine) - self._sum(theirs) + (self._phrases(self.own) - self._phrases(self._others)) / 3
        # An assistant echoes its user, so only what it adds, or says of itself, counts against the claim.
        return self._sum(mine) - self._sum(
            {k: v for k, v in theirs.items() if not mine.get(k) or v > max(mine[k], _ECHO)}
        )

    def differs(self, clause: Clause) -> bool:
        """The clause denies, supposes or asks what the claim holds, or says it of someone else."""
        claim, shared = self.claim, clause.keys & self.claim.weights.keys()
        # A short claim turns on any denial near it; in a long one, only on a denial of the same words.
        here, there = claim.stance.denied & shared, clause.stance.denied & shared
        if claim.is_short and (claim.stance.denied or clause.stance.denied):
            here, there = claim.stance.denied, wording.stance(wording.up_to_aside(clause.words, shared)).denied
        if bool(here) != bool(there) and (claim.is_short or not (claim.stance.denied and clause.stance.denied)):
            return True
        if clause.mood == "asked":
            return not claim.asks
        if clause.mood == "requested":
            return not (claim.asks or claim.subject == "other")
        if claim.subject in ("user", "speaker") and clause.third_party - claim.weights.keys():
            return SOMEONE not in clause.third_party or (claim.is_short and not claim.mentions_others)
        supposed = clause.stance.unreal & shared
        return 2 * len(supposed) > len(shared) and not (claim.stance.unreal or claim.asks)

    def says_it(self, clause: Clause) -> bool:
        """The clause has all of the claim's words, meant in the same way, and adds no verb."""
        required = self.claim.required
        if not required <= clause.keys or self.differs(clause) or self.reorders(clause):
            return False
        if not _in_order(self.claim.keys, required, clause):
            return False
        credits = (self._credit(clause, key, about) for key, about in clause.voices if key in required)
        return (bool(self.claim.attribute) or not self.adds_a_verb(clause)) and all(credit == 1 for credit in credits)

    def adds_a_verb(self, clause: Clause) -> bool:
        """ "I need to see a doctor" has all the words of "is a doctor"."""
        shared = [i for i, word in enumerate(clause.words) if self.cover(wording.keys([word]))]
        before = (word for word in clause.words[: max(shared, default=0)] if word.kind is Kind.WORD)
        return any(word.stem in VERB_STEMS and wording.key(word) not in self._weights for word in before)

    def reorders(self, clause: Clause) -> bool:
        """It has the claim's names and numbers in another order, so that who does what may differ."""
        names = wording.keys([word for word, _ in self.claim.said if word.kind in (Kind.NAME, Kind.NUMBER)])
        there = dict.fromkeys(key for key in clause.ordered if key in names)
        return list(there) != [key for key in dict.fromkeys(names) if key in there]

    def lacks(self) -> Word | None:
        """A name, number or identifier of the claim's that nobody who counts has said."""
        return next((w for w in self.claim.anchors if w not in self.claim.dates and not self._has(w)), None)

    def misdates(self) -> Word | None:
        """A date of the claim's where the best sentence has another. With none there, it may be worked out."""
        if not self.clauses:
            return None
        given = {key[0] for key in wording.keys([w for w in self.clauses[0].words if w.kind is Kind.DATE])}
        absent = ((w, k) for w in self.claim.dates for k in wording.keys([w]) if k not in self._transcript.places)
        return next((word for word, key in absent if key[0] in given), None)

    def _has(self, anchor: Word) -> bool:
        if all(self.cover({key}) and self._said(key) for key in wording.keys([anchor])):
            return True
        words = [word for passage in self.own for clause in passage.clauses for word in clause.words]
        if anchor.kind is Kind.NAME:
            initials = "".join(word.text[0] for word in words if word.is_content)
            spelled = "".join(word.text[0] for word in self.claim.anchors)
            short = (word.text for word in words if word.kind is Kind.NAME and len(word.text) > 1)
            return (anchor.text in self.claim.reading.acronyms and anchor.text in initials) or any(
                anchor.text.startswith(other) or (other in spelled and anchor.text[0] in other) for other in short
            )
        hours = {word.stem.removesuffix(":00") for word in words if word.kind in (Kind.NUMBER, Kind.TIME)}
        return anchor.stem.removesuffix(":00") in hours or anchor.text in grammar.words("first second")

    def _said(self, key: str) -> bool:
        return any(self._heard(self._passages[place]) for place in self._transcript.places.get(key, ()))

    def _heard(self, passage: Passage) -> bool:
        """A tool's result may be a recalled note, so it is no part of what people said."""
        return passage.message.role != "tool" or self.is_witness(passage.message)

    def _keys_of(self, passages: Iterable[Passage]) -> set[str]:
        return {key for passage in passages for key in self._weights if key in passage.keys}

    def _best_sentences(self, passages: list[Passage]) -> list[str]:
        left: dict[str, set[str]] = {}
        for clause in (clause for passage in passages for clause in passage.clauses):
            left.setdefault(clause.sentence, set()).update(clause.keys & self._weights.keys())
        chosen: set[str] = set()
        for _ in range(_SENTENCES):
            best = max(left, key=lambda sentence: self.cover(left[sentence]) - len(sentence) / 1e4, default="")
            if left.get(best) and (not chosen or self.cover(left[best]) >= _WORTH_A_SENTENCE):
                chosen.add(best)
                left = {sentence: found - left[best] for sentence, found in left.items()}
        return [sentence for sentence in left if sentence in chosen]

    def _phrases(self, passages: list[Passage]) -> float:
        """The share of the claim's word pairs that stand together there too."""
        pairs = {p: min(self.claim.weights[key] for key in p) for p in wording.neighbours(self.claim.keys, 1)}
        found = sum(weight for pair, weight in pairs.items() if any(pair in passage.pairs for passage in passages))
        return found / (sum(pairs.values()) + 0.5)

    def _voices(self, passages: list[Passage]) -> dict[str, float]:
        """For each key, how much it shows that these passages' speaker is the claim's."""
        best = max((self.cover(passage.keys) for passage in (*self.own, *self._others)), default=1.0)
        shares: dict[str, float] = {}
        for passage in passages:
            closeness = self.cover(passage.keys) / best
            for clause in passage.clauses:
                for key, about in (voice for voice in clause.voices if voice[0] in self._weights):
                    shares[key] = max(shares.get(key, 0.0), closeness * self._credit(clause, key, about))
        return shares

    def _credit(self, clause: Clause, key: str, about: About) -> float:
        claim = self.claim
        if clause.mood in ("asked", "requested") and claim.asks and not self.among_people:
            return 1.0
        if clause.mood == "asked":
            return 0.5 if key in claim.of_listener else 0.0
        if claim.subject == "other":
            return 1.0
        return (_OF_LISTENER if key in claim.of_listener else _OF_SPEAKER)[about]

    def _sum(self, shares: dict[str, float]) -> float:
        return sum(self._weights[key] * share for key, share in shares.items())


def _in_order(keys: list[str], required: Collection[str], clause: Clause) -> bool:
    """ "I prefer coffee over tea" and "Ana is my manager" have the words of their opposites."""
    start = next((i for i, word in enumerate(clause.words) if word is USER), 0)
    rest = iter(wording.keys(clause.words[start:]))
    return all(key in rest for key in keys if key in required)
