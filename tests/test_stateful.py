"""Any mix of writes, cycles, decisions, erasure and undo keeps the promises."""

import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from fakes import FakeClock, FakeJudge, open_agent
from helpers import file_bytes, planned, waiting
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from memtend import InputError

MEMORIES = ["one", "two"]
# Each text with its topic and what it says about it.
MEANING = {
    "Mia lives in Paris.": ("home", "paris"),
    "Mia lives in Berlin.": ("home", "berlin"),
    "Mia lives in Lisbon.": ("home", "lisbon"),
    "Yara rows on Sundays.": ("sport", "yara"),
    "On Sundays Yara goes rowing.": ("sport", "yara"),
    "Kai collects stamps.": ("hobby", "stamps"),
    "### Xylophones": ("junk", "xylophone"),
}
texts = st.sampled_from(list(MEANING))
picks = st.integers(0, 1000)
new_notes = st.fixed_dictionaries(
    {
        "text": texts,
        "memory_id": st.sampled_from(["one", "one", "one", "two"]),
        "kind": st.sampled_from(["semantic", "semantic", "semantic", "episodic"]),
        "at": st.sampled_from([None, "2025-01-01", "2025-06-01", "2026-01-01"]),
        "trust": st.sampled_from([None, None, None, "host", "inferred"]),
        "source": st.sampled_from([None, "chat-1", "chat-2"]),
    }
)


class Memory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.db = Path(self.folder.name) / "memory.db"
        self.clock, judge = FakeClock(), FakeJudge()
        judge.agree("Yara rows on Sundays.", "On Sundays Yara goes rowing.")
        self.agent = open_agent(self.db, clock=self.clock, judge=judge)
        self.written = {}
        """The text of every note that was neither erased nor purged."""

    def teardown(self):
        self.agent.close()
        self.folder.cleanup()

    def notes(self):
        return {note.id: note for name in MEMORIES for note in self.agent.notes(name)}

    def some_note(self, pick):
        ids = list(self.written)
        return self.agent.note(ids[pick % len(ids)]) if ids else None

    @initialize(
        notes=st.lists(new_notes, min_size=5, max_size=10), auto_apply=st.booleans(), limit=st.sampled_from([100, 2])
    )
    def start(self, notes, auto_apply, limit):
        self.agent.configure(memory_consolidation={"auto_apply": auto_apply, "max_changes": limit})
        for values in notes:
            self.remember(values)
        self.refine(preview=True)

    @rule(values=new_notes)
    def remember(self, values):
        note = self.agent.remember(**values)
        self.written[note.id] = note.text

    @rule(pick=picks, text=texts)
    def correct(self, pick, text):
        if (note := self.some_note(pick)) and note.status == "live":
            self.written[self.agent.correct(note.id, text).id] = text

    @rule(pick=picks)
    def pin_unpin_or_restore(self, pick):
        if note := self.some_note(pick):
            agent = self.agent
            (agent.restore if note.status != "live" else agent.unpin if note.pinned else agent.pin)(note.id)

    @rule(text=texts, memory_id=st.sampled_from(MEMORIES))
    def recall(self, text, memory_id):
        hits = [hit.id for hit in self.agent.recall(text, memory_id, k=2)]
        alive = {note.id for note in self.agent.notes(memory_id, "live")}
        assert alive.issuperset(hits)
        assert len(set(hits)) == min(2, len(alive))

    @rule(days=st.sampled_from([1, 31, 100]), preview=st.booleans())
    def wait_and_refine(self, days, preview):
        self.clock.advance(days=days)
        self.refine(preview)

    @rule(preview=st.booleans())
    def refine(self, preview):
        before = self.notes()
        if preview:
            plans = self.agent.pending()
            expected = planned(self.agent, self.agent.refine(dry_run=True))
            assert (self.notes(), self.agent.pending()) == (before, plans)
        run = self.agent.refine()
        assert [job.errors for job in run.jobs if job.errors] == []
        changes = planned(self.agent, run)
        assert not preview or changes == expected
        for _, operation, targets, state in changes:
            assert state in ("applied", "waiting")
            if operation == "purge_note" and not targets[0].startswith("flag-"):
                assert before[targets[0]].status == "archived"
                for note_id in targets:
                    del self.written[note_id]
            elif operation in ("archive_note", "suppress_note"):
                assert state == "waiting"

    @rule(pick=picks, approve=st.booleans(), whole=st.booleans())
    def decide(self, pick, approve, whole):
        if changes := waiting(self.agent):
            change = changes[pick % len(changes)]
            decide = self.agent.approve if approve else self.agent.reject
            decide(change.plan_id, "ana", None if whole else change)
            notes = self.notes()
            assert decide(change.plan_id, "ana", None if whole else change).done == []
            assert self.notes() == notes

    @rule(pick=picks, whole_run=st.booleans())
    def undo(self, pick, whole_run):
        note = self.some_note(pick)
        if entries := note and [entry for entry in self.agent.history(note.id) if entry.state == "applied"]:
            entry = entries[pick % len(entries)]
            with suppress(InputError):  # too old, or final
                self.agent.undo((whole_run and entry.run_id) or entry.change_id)

    @rule(pick=picks, conversation=st.booleans())
    def erase(self, pick, conversation):
        if note := self.some_note(pick):
            own = [source.conversation_id for source in note.sources if conversation and not source.via]
            what = {"conversation_id": own[0]} if own else {"note_id": note.id}
            erased = self.agent.erase(note.memory_id, **what).erased
            assert note.id in erased
            words = {MEANING[self.written.pop(note_id)][1] for note_id in erased}
            data = file_bytes(self.db)
            for word in words - {MEANING[text][1] for text in self.written.values()}:
                assert word.encode() not in data

    @invariant()
    def promises_hold(self):
        notes = self.notes()
        assert {note.id: note.text for note in notes.values()} == self.written
        for note in notes.values():
            self.check_chain(note, notes)
            self.check_journal(note)
        proposals = Counter((c.operation, c.targets, tuple(e.version for e in c.edits)) for c in waiting(self.agent))
        assert set(proposals.values()) <= {1}

    def check_chain(self, note, notes):
        seen = set()
        while note and note.replaced_by:
            assert note.id not in seen
            seen.add(note.id)
            successor = notes.get(note.replaced_by)
            if note.status == "merged":
                assert MEANING[successor.text] == MEANING[note.text]
            assert successor is None or (successor.memory_id, successor.kind) == (note.memory_id, note.kind)
            note = successor

    def check_journal(self, note):
        history = self.agent.history(note.id)
        if any(entry.detail == "its text was erased" for entry in history):
            return
        edits = [(e, c) for c in history if c.state in ("applied", "undone") for e in c.edits if e.note_id == note.id]
        edits = sorted((pair for pair in edits if "status" in pair[0].after), key=lambda pair: pair[0].version)
        if edits:
            after = edits[-1][0].after
            assert (note.status, note.replaced_by) == (after["status"], after["replaced_by"])
        elif not any(entry.detail == "its text has expired" for entry in history):
            assert note.status == "live"
        for entry in history:
            if entry.operation == "supersede_note" and entry.state == "applied" and entry.edits:
                assert {MEANING[edit.text][0] for edit in entry.edits} == {"home"}


TestMemory = Memory.TestCase
TestMemory.settings = settings(
    max_examples=20,
    stateful_step_count=20,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],  # shrinking a failure takes minutes
    database=None,
    suppress_health_check=list(HealthCheck),
)
