"""Deterministic stand-ins for the models and the clock."""

import re
import zlib
from datetime import UTC, datetime, timedelta

import numpy as np

from memtend import MemAgent
from memtend.models.relation_model import Odds

START = datetime(2026, 6, 1, 12, tzinfo=UTC)


class FakeClock:
    def __init__(self, now=START):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


class FakeEmbedder:
    """A hashed bag of words: texts are as close as the words they share."""

    def __init__(self, name="fake-embedder", dimensions=256):
        self.name, self.dimensions = name, dimensions
        self.texts = []
        self.error = None

    def embed(self, texts):
        if self.error:
            raise self.error
        self.texts += texts
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        for row, text in enumerate(texts):
            for word in re.findall(r"\w+", text.lower()):
                vectors[row, zlib.crc32(word[:5].encode()) % self.dimensions] += 1
        return vectors


class FakeJudge:
    """Answers (entails, contradicts) as scripted, and with `default` for every other pair."""

    name = "fake-judge"

    def __init__(self, default=(0.0, 0.99)):
        self.default = default
        self.script = {}
        self.pairs = []
        self.error = None

    def agree(self, one, other, confidence=0.99):
        """Each of the two texts follows from the other."""
        self.script[one, other] = self.script[other, one] = (confidence, 0.0)

    def compare(self, pairs):
        if self.error:
            raise self.error
        self.pairs += pairs
        return [self.script.get(tuple(pair), self.default) for pair in pairs]


class FakeTrainedJudge(FakeJudge):
    """Gives every pair the same odds, whichever note comes first."""

    def __init__(self, *, covers=0.0, ends=0.0, relation_name="fake-weights"):
        super().__init__(default=(1.0, 0.0))
        self.odds, self.relation_name = Odds(covers, ends / 2, covers, ends / 2), relation_name
        self.weighed = []

    def weigh(self, pairs):
        self.weighed += pairs
        return [self.odds] * len(pairs)


def open_agent(db, agent_id="test", **options):
    """An agent with fresh fakes for whatever `options` leaves out."""
    fakes = {"embedder": FakeEmbedder(), "judge": FakeJudge(), "clock": FakeClock()}
    return MemAgent(agent_id, db=db, **fakes | options)
