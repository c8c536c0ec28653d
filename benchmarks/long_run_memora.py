"""Replays one Memora persona. Its labels say which preference each session adds, changes or takes back."""

import json
import re
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import Any

from common import embedder
from long_run_counts import Label, Series, count_all, row_of

from memtend import MemAgent, Note
from memtend.language.terms import query_terms

Session = dict[str, Any]
ROLES = {"user_agent": "user", "ai_agent": "assistant"}
EVERY = 4  # days between measurements


def words(text: str) -> set[str]:
    return set(query_terms(re.sub(r"\b19(\d0s)", r"\1", text)))  # the labels' "1990s" is the speaker's "90s"


class Preferences:
    """What the user likes and dislikes after the sessions so far."""

    def __init__(self) -> None:
        self.now: dict[tuple[str, str], str | None] = {}
        self._stated: dict[str, Session] = {}

    def follow(self, session: Session) -> None:
        if session["session_type"] != "preference":
            return
        details = session["operation_details"]
        if details.get("old_item"):
            self.now[details["subcategory"], details["old_item"]] = None
        deleted = session["operation"] == "delete"
        self.now[details["subcategory"], details["item"]] = None if deleted else details["preference"]
        if not deleted:
            self._stated[str(session["session_id"])] = session

    def labels(self, note: Note) -> list[Label]:
        """A note states a session's preference if it comes from a turn that shares it, and names the item."""
        found = []
        for source in (source for source in note.sources if source.conversation_id in self._stated and not source.via):
            session = self._stated[source.conversation_id]
            details = session["operation_details"]
            shared = source.message is not None and session["conversation"][source.message]["share_memory"]
            item = words(details["item"])
            if shared and 2 * len(item & words(note.text)) >= len(item):
                topic = (details["subcategory"], details["item"])
                found.append(Label((*topic, details["preference"]), self.now[topic] == details["preference"]))
        return found

    def questions(self) -> list[str]:
        """One for each sort of preference so far, and one for each item."""
        sorts = dict.fromkeys(sort.replace("_", " ") for sort, _ in self.now)
        about_items = (f"How does the user feel about {item}?" for _, item in self.now)
        return [*(f"Which {sort} does the user like or dislike?" for sort in sorts), *about_items]


def replay(path: Path, *, show: bool) -> Series:
    sessions = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    days = [(date, list(held)) for date, held in groupby(sessions, key=lambda session: session["date"])]
    truth, series, clock = Preferences(), {}, [datetime.now(UTC)]
    with (
        tempfile.TemporaryDirectory() as folder,
        MemAgent(
            "persona", Path(folder, "m.db"), embedder=embedder(), refine_cycle=True, clock=lambda: clock[0]
        ) as agent,
    ):
        for day, (date, held) in enumerate(days, 1):
            midnight = datetime.fromisoformat(date).replace(tzinfo=UTC)
            for i, session in enumerate(held):
                clock[0] = midnight + timedelta(hours=8 + 14 * i / len(held))
                said = [
                    {"role": ROLES[turn["speaker"]], "content": turn["message"]} for turn in session["conversation"]
                ]
                agent.record(str(session["session_id"]), said)
                agent.flush()
                truth.follow(session)
            clock[0] = midnight + timedelta(hours=23)
            if errors := [error for job in agent.refine().jobs for error in job.errors]:
                raise RuntimeError(errors[0].message)
            if day % EVERY == 0 or day == len(days):
                notes = agent.notes()
                labels = {note.id: truth.labels(note) for note in notes}
                written = [row_of(note) for note in notes if not note.derived_from]
                series[day] = count_all(
                    agent, written, truth.questions(), labels, clock[0], show=show and day == len(days)
                )
    return series
