"""Verify and summarize with the default embedder and judge."""

from datetime import timedelta

from episode_cases import NO_PATTERN, PATTERNS
from fakes import START
from support_cases import NOT_SAID, OTHER_WORDS, SAME_WORDS, messages

from memtend import MemAgent

REVERSED = [
    ("User prefers tea over coffee.", ["I prefer coffee over tea."]),
    ("The user is Ana's manager.", ["Ana is my manager."]),
]
FALSE = [*NOT_SAID, *REVERSED]


def test_retellings_are_confirmed_and_what_was_not_said_is_flagged(db):
    with MemAgent("test", db, refine_cycle=True) as agent:
        ids = []
        for number, (text, lines) in enumerate((*FALSE, *SAME_WORDS, *OTHER_WORDS)):
            agent.record("c1", messages(lines), memory_id=f"m{number}")
            ids.append(agent.remember(text, f"m{number}", source="c1").id)
        agent.verify_notes()
        flagged = {flag.note_id for flag in agent.unverified_notes()}
    assert flagged >= set(ids[: len(FALSE)])
    assert len(flagged) - len(FALSE) <= 2


def test_only_a_pattern_becomes_a_summary(db):
    with MemAgent("test", db, memory_consolidation={"auto_apply": False}) as agent:
        for name, texts in (PATTERNS | NO_PATTERN).items():
            for day, text in enumerate(texts):
                agent.remember(text, name, kind="episodic", at=START + timedelta(days=day))
        run = agent.refine(jobs="summarize")
        summaries = [note for change in agent.changes(run.run_id) for note in change.added]
    assert sorted(note.memory_id for note in summaries) == sorted(PATTERNS)
    assert {note.memory_id: len(note.derived_from) for note in summaries}["long answers"] == 10
    assert [note.memory_id for note in summaries if note.kind == "procedural"] == ["a fix"]
