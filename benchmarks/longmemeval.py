"""LongMemEval's knowledge updates: does recall put the newer statement above the older one?"""

import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from common import NOW, arguments, embedder, share

from memtend import MemAgent


def as_conversations(agent, memory_id, name, at, turns):
    agent.record(name, [turn | {"at": at} for turn in turns], memory_id)


def as_notes(agent, memory_id, name, at, turns):
    for turn in turns:
        agent.remember(turn["content"], memory_id, at=at, metadata={"session": name})


def session_of(hit):
    return hit.note.metadata.get("session") or hit.note.sources[0].conversation_id


def fill(agent, memory_id, question, store):
    """Returns the names of the question's sessions, oldest first."""
    sessions = sorted(question["evidence_sessions"], key=lambda session: session["date"])
    names = [f"{question['question_id']}/{number}" for number in range(len(sessions))]
    for name, session in zip(names, sessions, strict=True):
        at = datetime.strptime(session["date"], "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)
        store(agent, memory_id, name, at, session["turns"])
    return names


def newer_first(agent, memory_id, question, names, show):
    """Of the question's two sessions the later has to come first; no hit from it is a miss."""
    hits = [hit for hit in agent.recall(question["question"], memory_id) if session_of(hit) in names]
    right = bool(hits) and session_of(hits[0]) == names[-1]
    if show and not right:
        print(question["question"], *(f"\n  {session_of(hit)} {hit.score:.2f} {hit.text[:200]}" for hit in hits))
    return right


def measure(questions, store, show, *, together):
    with (
        tempfile.TemporaryDirectory() as folder,
        MemAgent(
            "benchmark", Path(folder, "memory.db"), clock=lambda: NOW, embedder=embedder(), refine_cycle=True
        ) as agent,
    ):
        memories = ["default" if together else question["question_id"] for question in questions]
        names = [fill(agent, memory, question, store) for memory, question in zip(memories, questions, strict=True)]
        agent.refine()
        return share(newer_first(agent, *case, show) for case in zip(memories, questions, names, strict=True))


def main():
    options = arguments(__doc__)
    lines = (options.data / "longmemeval/knowledge_updates.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [q for q in map(json.loads, lines) if sum(bool(s["turns"]) for s in q["evidence_sessions"]) > 1]
    rows = [
        (title, *(measure(questions, store, options.show and not mixed, together=mixed) for mixed in (False, True)))
        for title, store in (("Turns given to `record`", as_conversations), ("Whole turns as notes", as_notes))
    ]
    print("\n| LongMemEval: the newer statement ranks above the older | Target | A memory each | All in one memory |")
    print("|---|---|---|---|")
    for title, apart, together in rows:
        print(f"| {title} | ≥ 75% | {apart} | {together} |")


if __name__ == "__main__":
    main()
