"""Settings of capture and stated facts."""

from memtend.records.settings.base import Strict


class SpeechTuning(Strict):
    capture: bool = True
