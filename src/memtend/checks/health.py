"""Measures an agent's memories at the end of a cycle."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from itertools import combinations

from memtend.checks.checking import ask_all
from memtend.compare.questions import Questions
from memtend.compare.relate import relate
from memtend.compare.relation import Said
from memtend.context import Context
from memtend.drafts.view import MemoryView
from memtend.language.index import read_topics
from memtend.records.check import Tally
from memtend.records.entity import Assertion
from memtend.records.health import Gauges, Vitals
from memtend.records.note import TOOL_OUTPUT, Note
from memtend.records.run import RefineRun
from memtend.records.settings import Settings
from memtend.store.health import WHOLE_AGENT, HealthLog, Measurement
from memtend.store.store import Transaction

_HITS = 5
_ROWS_SEARCHED = 500_000  # over all probes of a memory, so that a large one gets fewer
_FEWEST_PROBES = 5


def measure_memory(context: Context, settings: Settings, run_id: str, at: datetime, memory_id: str) -> None:
    """After its commit. A memory that a run does not open keeps its last measurement."""
    with context.store.read() as transaction:
        latest = _log(transaction).latest(memory_id)
    for state in latest.values():
        taken = _current(context, settings, memory_id, *state)
        with context.store.write(memory_id) as transaction:
            _log(transaction).add(memory_id, run_id, at, taken, settings.memory_consolidation.health_runs)


def measure(context: Context, run: RefineRun) -> None:
    """The whole agent, at the end of a run."""
    with context.store.read() as transaction:
        whole, keep = Measurement(_log(transaction).total()), transaction.settings().memory_consolidation.health_runs
    with context.store.write() as transaction:
        _log(transaction).add(WHOLE_AGENT, run.run_id, run.started_at, whole, keep)


def vitals(context: Context, memory_id: str | None, limit: int) -> tuple[Vitals, list[Vitals]]:
    """As it stands now, and after each of the last runs."""
    with context.store.read() as transaction:
        settings, latest = transaction.settings(), _log(transaction).latest(memory_id)
        series = _log(transaction).series(memory_id or WHOLE_AGENT, limit)
    counts = [vars(_current(context, settings, name, *state).gauges).values() for name, state in latest.items()]
    return Gauges(*map(sum, zip(*counts, strict=True))).vitals(None, context.now()), series


def _log(transaction: Transaction) -> HealthLog:
    return HealthLog(transaction.connection, transaction.agent_id)


def _current(context: Context, settings: Settings, memory_id: str, seq: int, last: Measurement | None) -> Measurement:
    last = last or Measurement(Gauges())
    if last.seq == seq:
        return last
    view = MemoryView(context, memory_id, settings)
    memory, results = view.memory, ask_all(view)
    notes = memory.facts[memory.of_form("note")]
    answers = [result.hits for result in results] or _sample(view)
    with context.store.read() as transaction:
        logged = _log(transaction).logged_size(memory_id, memory.key)
    gauges = Gauges(
        **asdict(Tally.of(results)),
        live=int(notes["live"].sum()),
        written=last.gauges.written + int((notes["key"] > last.last_note).sum()),
        size=memory.size + logged,
        probes=len(answers),
        contradicted=sum(_contradict(view, ids[:_HITS]) for ids in answers),
    )
    return Measurement(gauges, memory.seq, int(notes["key"].max(initial=last.last_note)))


def _sample(view: MemoryView) -> list[tuple[str, ...]]:
    """With no checks to ask, the hits for some live notes' own words, spread evenly over the memory."""
    memory = view.memory
    live = memory.live_places()
    if len(live) == 1:
        return [()]
    wanted = max(_FEWEST_PROBES, _ROWS_SEARCHED // max(len(memory), 1))
    count = min(view.settings.memory_consolidation.health_probes, wanted, len(live))
    chosen = [memory.notes[live[i * len(live) // count]] for i in range(count)]
    return [tuple(hit.id for hit in hits) for hits in view.search_like(chosen, _HITS, embed=False)]


def _contradict(view: MemoryView, ids: Sequence[str]) -> bool:
    """Two of the hits are in a conflict that waits, or are worded alike and one outdates the other."""
    if any(winner in ids for winner in view.rivals(ids).values()):
        return True
    hits = (note for note in map(view.memory.get, ids) if note and note.form == "note")
    facts = sorted((n for n in hits if n.kind != "episodic" and n.category != TOOL_OUTPUT), key=lambda n: n.when)
    return any(_outdates(view, older, newer) for older, newer in combinations(facts, 2))


def _outdates(view: MemoryView, older: Note, newer: Note) -> bool:
    if (mine := Assertion.of(older)) and (theirs := Assertion.of(newer)) and older.about == newer.about:
        return mine.excludes(theirs)
    one, other = (set(read_topics(view.memory.stamps[view.memory.position[n.id]].keys)) for n in (older, newer))
    if one.isdisjoint(other):
        return False
    [found] = relate([(Said.of(older), Said.of(newer))], Questions(view.policy(older)))
    return bool(found and found.ends and (found.ends.certain or found.ends.rest))
