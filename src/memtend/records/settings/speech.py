"""Settings of capture and stated facts."""

from typing import Annotated

from pydantic import Field

from memtend.records.settings.base import Count, Limit, Strict


class SpeechTuning(Strict):
    capture: bool = True
    capture_wait_seconds: Annotated[float, Field(ge=0, le=600)] = 5.0
    conversation_compact_after: Count = 40
    conversation_keep_recent: Limit = 20
    conversation_summary_characters: Annotated[int, Field(ge=200, le=20_000)] = 2_000
