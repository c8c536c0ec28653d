"""Recall: ranking, filters, earlier times, and queries that are only ever text."""

import pytest
from helpers import found

from memtend.records.snapshot import Snapshot

MID_MONTH = [f"2025-0{month}-15" for month in range(1, 6)]


def test_the_best_match_comes_first_and_k_limits_the_hits(agent):
    for name, text in {"boat": "Kai repairs boats.", "tea": "Mia drinks green tea.", "cat": "Mia has a cat."}.items():
        agent.remember(text, id=name)
    hits = agent.recall("Which tea does Mia drink?", k=2)
    assert [(hit.id, hit.text) for hit in hits] == [("tea", "Mia drinks green tea."), ("cat", "Mia has a cat.")]
    assert hits[0].score > hits[1].score > 0


def test_recall_from_an_unknown_memory_finds_nothing_and_creates_nothing(agent):
    assert agent.recall("tea", "nobody") == []
    agent.flush()
    assert agent.memories() == []


def test_more_hits_than_one_sorting_pass_are_all_returned_once(agent):
    ids = [agent.remember(f"Parcel {number} arrived.").id for number in range(80)]
    assert sorted(found(agent, "parcel", k=500)) == sorted(ids)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"kind": "episodic"}, {"event"}),
        ({"category": "food"}, {"event", "fact"}),
        ({"metadata": {"app": "chat"}}, {"fact"}),
        ({"metadata": {"app": None}}, set()),
        ({"kind": "semantic", "category": "food"}, {"fact"}),
    ],
)
def test_filters_apply_before_the_hits_are_cut_to_k(agent, filters, expected):
    agent.remember("Mia spilled her tea at lunch.", id="event", kind="episodic", category="food")
    agent.remember("Mia drinks tea with milk.", id="fact", category="food", metadata={"app": "chat", "v": 2})
    for _ in range(3):
        agent.remember("Tea")
    assert set(found(agent, "tea", k=2, **filters)) == expected


def test_a_merged_copys_metadata_finds_its_survivor(agent):
    agent.remember("Mia rows.", id="a", metadata={"app": "chat"})
    agent.remember("Mia rows.", id="b", metadata={"app": "mail"})
    agent.refine()
    assert found(agent, "rows", metadata={"app": "mail"}) == ["a"]


@pytest.mark.parametrize("cycle_after_each", [True, False])
@pytest.mark.parametrize(
    "cities", ["Paris Berlin", "Paris Berlin Paris", "Paris Berlin Paris Rome", "Paris Berlin Paris Berlin"]
)
def test_as_of_finds_the_one_value_that_held_then(agent, cities, cycle_after_each):
    texts = [f"Mia lives in {city}." for city in cities.split()]
    for month, text in enumerate(texts, 1):
        agent.remember(text, at=f"2025-0{month}-01")
        if cycle_after_each:
            agent.refine()
    agent.refine()
    query = "Where does Mia live?"
    assert agent.recall(query, as_of="2024-12-31") == []
    assert [[hit.text for hit in agent.recall(query, as_of=day)] for day in MID_MONTH[: len(texts)]] == [
        [text] for text in texts
    ]
    assert [hit.text for hit in agent.recall(query)] == texts[-1:]


def test_as_of_finds_a_corrected_note_until_the_correction(agent, clock):
    agent.remember("Mia lives in Paris.", id="old", at="2025-01-01")
    new = agent.correct("old", "Mia lives in Lyon.")
    assert found(agent, "Mia", as_of="2025-06-01") == ["old"]
    assert found(agent, "Mia", as_of=clock.now) == [new.id]


def test_while_a_conflict_waits_the_newer_note_comes_first(make_agent):
    agent = make_agent(memory_consolidation={"auto_apply": False})
    agent.remember("Mia lives in Berlin.", id="new", at="2025-06-01")
    agent.remember("Mia lives in Paris.", id="old", at="2025-01-01")
    run = agent.refine()
    assert found(agent, "Mia lives in Paris") == ["new", "old"]
    assert found(agent, "Mia lives in Paris", k=1) == ["new"]
    assert found(agent, "Mia lives in Paris", as_of="2025-03-01") == ["old"]
    agent.reject(run.pending[0].plan_id)
    assert found(agent, "Mia lives in Paris") == ["old", "new"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"rooibos', ["tea"]),
        ("rooibos NOT", ["tea"]),
        ("NEAR(rooibos, 2) OR ^*", ["tea"]),
        ("terms:rooibos -{}", ["tea"]),
        ("'; rooibos --", ["tea"]),
        ("🐙", ["emoji"]),
        ("東京", ["cjk"]),
        ("CAFE", ["accent"]),
        ("roo*", []),
        ('"" * () %', []),
    ],
)
def test_without_an_embedder_any_query_is_matched_as_plain_words(make_agent, query, expected):
    agent = make_agent(embedder=None)
    notes = {"tea": "Mia drinks rooibos.", "emoji": "Kai signs 🐙", "cjk": "私は東京に住む", "accent": "Café Lune"}
    for name, text in notes.items():
        agent.remember(text, id=name)
    assert found(agent, query) == expected


def test_a_recall_is_counted_but_is_no_edit_and_one_as_of_is_not_counted(agent, clock):
    agent.remember("Mia rows.", id="a")
    clock.advance(days=1)
    agent.recall("Mia")
    agent.recall("Mia")
    agent.recall("Mia", as_of=clock.now)
    note = agent.note("a")
    assert (note.recall_count, note.recalled_at, note.version) == (2, clock.now, 1)


def test_recall_sees_what_another_connection_wrote_and_erased(make_agent):
    reader, writer = make_agent(), make_agent()
    writer.remember("Mia rows.", id="a")
    assert found(reader, "Mia") == ["a"]
    writer.erase(note_id="a")
    writer.remember("Mia sails.", id="b")
    assert found(reader, "Mia") == ["b"]


def test_a_long_chain_of_corrections_is_walked_once(agent, monkeypatch):
    note = agent.remember("The counter is 0.")
    for number in range(1, 100):
        note = agent.correct(note.id, f"The counter is {number}.")
    steps, get = [], Snapshot.get
    monkeypatch.setattr(Snapshot, "get", lambda memory, note_id: steps.append(note_id) or get(memory, note_id))
    assert found(agent, "counter") == [note.id]
    assert len(steps) < 300


def test_as_of_is_right_when_history_arrives_out_of_order(agent):
    agent.remember("Lives in Paris", at="2020-01-01")
    agent.remember("Lives in Rome", at="2024-01-01")
    agent.refine()
    agent.remember("Lives in Berlin", at="2022-01-01")
    agent.refine()
    held = [[hit.text for hit in agent.recall("lives", as_of=f"{year}-01-01")] for year in (2021, 2023, 2025)]
    assert held == [["Lives in Paris"], ["Lives in Berlin"], ["Lives in Rome"]]


def test_a_common_word_finds_what_was_written_since_it_was_last_looked_up(make_agent):
    agent, other = make_agent(embedder=None), make_agent(embedder=None)
    notes = [agent.remember(f"Parcel {number} is late.") for number in range(60)]
    assert len(agent.recall("parcel", k=99)) == 60
    new = other.remember("The last parcel came.")
    assert new.id in [hit.id for hit in agent.recall("parcel", k=99)]
    other.erase(note_id=notes[0].id)
    assert {hit.id for hit in agent.recall("parcel", k=99)} == {note.id for note in (*notes[1:], new)}
