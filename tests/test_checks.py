"""Saved checks, comparing settings, and health."""

import json

import pytest
from fakes import FakeEmbedder
from helpers import approve_all, file_bytes, live, sql

from memtend.checks.checking import contains
from memtend.cli import run
from memtend.errors import InputError, NotFoundError


@pytest.fixture
def teo(agent):
    agent.remember("Teo lives in Ghent.", id="home", at="2026-01-01")
    agent.remember("Teo keeps bees.", id="bees")
    return agent


def test_a_report_names_what_is_missing_and_what_is_unwanted(teo):
    teo.add_check("Where does Teo live?", expect="home", answer="Ghent", k=1)
    teo.add_check("Where does Teo live?", answer=["Ghent", "Turku"], forbid="bees")
    report = teo.run_checks()
    assert [(r.passed, r.missing, r.unwanted) for r in report.results] == [
        (True, (), ()),
        (False, ("Turku",), ("bees",)),
    ]
    assert (report.total, report.passed, report.recall, report.precision) == (2, 1, 3 / 4, 2 / 3)
    assert json.dumps(report.to_dict())


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("Lives in NEW\nYork.", "new york", True),
        ("Lives in Yorkshire.", "York", False),
        ("York is home.", "York.", True),
        ("It costs 5.5 euros.", "5", False),
        ("It costs $5.", "5", True),
        ("Writes C++ daily", "c++", True),
        ("小林住在北京。", "北京", True),
        ("anything", ".*", False),
    ],
)
def test_an_answer_is_matched_as_whole_words(text, phrase, expected):
    assert contains(text, phrase) is expected


@pytest.mark.parametrize(
    ("terms", "error", "message"),
    [
        ({}, InputError, "something to find"),
        ({"answer": " "}, InputError, "empty"),
        ({"answer": "x", "k": 0}, InputError, "k:"),
        ({"answer": "x", "forbid_answer": "x"}, InputError, "both"),
        ({"expect": "Ghent"}, NotFoundError, "give them as the answer"),
    ],
)
def test_a_bad_check_is_refused(teo, terms, error, message):
    with pytest.raises(error, match=message):
        teo.add_check("Where?", **terms)
    assert teo.checks() == []


def test_a_confirmed_recall_becomes_a_check(teo):
    first, second = teo.recall("Where does Teo live?")
    assert teo.confirm_recall("Where does Teo live?", first).expect == ("home",)
    assert teo.confirm_recall("Where does Teo live?", [first]) == teo.checks()[0]
    teo.correct(second.id, "Teo keeps hens.")
    with pytest.raises(InputError, match="does not recall"):
        teo.confirm_recall("bees", second)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.jsonl", '\ufeff{"question": "Where?", "answer": "Ghent", "k": 2}\r\n\r\n'),
        ("c.json", '[{"Question": "Where?", "answer": ["Ghent"], "k": 2, "forbid": null}]'),
        ("c.csv", "\ufeffQuestion;Answer;Forbid answer;k\r\nWhere?;Ghent;;2\r\n"),
    ],
)
def test_importing_checks_twice_adds_nothing(teo, tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    assert (teo.import_checks(path).added, teo.import_checks(path).already_there) == (1, 1)
    assert [(c.question, c.answer, c.k) for c in teo.checks()] == [("Where?", ("Ghent",), 2)]


def test_a_column_of_ones_own_is_left_out(teo, tmp_path):
    (path := tmp_path / "c.csv").write_text("question,answer,Owner,Ticket\nWhere?,Ghent,Ana,41\n")
    teo.import_checks(path)
    assert [(check.question, check.answer) for check in teo.checks()] == [("Where?", ("Ghent",))]


def test_a_bad_line_saves_no_check_of_the_file(teo, tmp_path):
    (path := tmp_path / "c.jsonl").write_text('{"question": "a", "answer": "b"}\n{"question": "a", "anwser": "b"}')
    with pytest.raises(InputError, match=r"line 2: .*'answer'"):
        teo.import_checks(path)
    assert teo.checks() == []


@pytest.mark.parametrize("terms", [{"expect": "home"}, {"answer": "ghent"}])
def test_a_check_is_erased_with_its_note(teo, db, terms):
    teo.add_check("Is it Ghent where Teo lives?", **terms)
    teo.erase(note_id="home")
    assert teo.checks() == []
    assert b"ghent" not in file_bytes(db)


def test_checks_survive_export_and_import(teo, make_agent, tmp_path):
    teo.add_check("Where does Teo live?", expect="home")
    (tmp_path / "all.jsonl").write_text("".join(line.rstrip() + "\n" for line in teo.export()))
    other = make_agent(db=tmp_path / "other.db")
    other.import_files(tmp_path / "all.jsonl")
    assert other.checks() == teo.checks()
    assert other.run_checks().passed == 1


def test_comparing_a_setting_shows_what_it_would_break_and_stores_nothing(make_agent, db):
    agent = make_agent(judge=None)
    agent.remember("The user is fond of hiking in the hills.")
    agent.remember("The user is fond of hiking, on weekends, in the hills.")
    check = agent.add_check("What does the user do in the hills?", answer="hiking in the hills")
    before = [sql(db, f"SELECT * FROM {table}") for table in ("notes", "changes", "runs", "agents", "cursors")]
    comparison = agent.compare_settings({"merge_similarity": 0.5})
    assert [result.check for result in comparison.broken] == [check]
    assert (comparison.current.live_notes, comparison.proposed.changes) == (2, {"merge_notes": 1})
    assert before == [sql(db, f"SELECT * FROM {table}") for table in ("notes", "changes", "runs", "agents", "cursors")]
    with pytest.raises(InputError, match="merge_similarity"):
        agent.compare_settings({"merge_similarty": 0.5})


def test_checks_still_run_after_the_embedder_changes(teo, make_agent):
    teo.add_check("Where does Teo live?", expect="home", k=1)
    assert make_agent(embedder=FakeEmbedder("another", 64)).run_checks().passed == 1


def test_health_follows_the_runs(teo, clock):
    teo.add_check("Where does Teo live?", answer="Turku", forbid_answer="Ghent")
    teo.remember("Teo lives in Turku.", at="2026-03-01")
    teo.remember("Bo rows.", "bo")
    before = teo.health().now
    assert (before.live_notes, before.checks_passed, before.contradiction_rate) == (4, 0, 1 / 2)
    teo.refine(dry_run=True)
    runs = [teo.refine().run_id, teo.refine().run_id]
    health = teo.health()
    assert [vitals.run_id for vitals in health.runs] == runs
    for vitals in (*health.runs, health.now):
        assert (vitals.live_notes, vitals.written_notes, vitals.check_recall, vitals.contradiction_rate) == (3, 4, 1, 0)
    assert health.now.bytes_stored > before.bytes_stored > 0
    assert (teo.health("bo").now.live_notes, teo.health("bo").now.check_recall) == (1, None)
    assert json.dumps(health.to_dict())
    with pytest.raises(NotFoundError):
        teo.health("nobody")


def test_purged_notes_still_count_as_written_and_old_measurements_go(make_agent, clock):
    agent = make_agent(memory_consolidation={"health_runs": 2})
    agent.remember("exit code 0", category="tool_output")
    for _ in range(3):
        clock.advance(days=40)
        agent.refine()
        approve_all(agent)
    assert agent.notes() == []
    assert (agent.health().now.written_notes, len(agent.health().runs)) == (1, 2)


def test_the_commands(db, capsys, make_agent):
    def memtend(*words):
        return run([*words, "--db", str(db)]), capsys.readouterr().out

    memtend("config", "embedder=none", "judge=none")
    memtend("remember", "Teo lives in Ghent.", "--at", "2026-01-01")
    assert "no checks" in memtend("checks")[1]
    assert "1  Teo lives in Ghent." in memtend("checks", "confirm", "Where does Teo live?")[1]
    assert memtend("checks", "confirm", "Where does Teo live?", "--hit", "2")[0] == 2
    memtend("checks", "confirm", "Where does Teo live?", "--hit", "1")
    assert [note.recall_count for note in make_agent("default").notes()] == [0]
    assert memtend("checks", "run")[0] == 0
    assert "not found: [b]Oslo" in memtend("checks", "add", "Teo?", "--answer", "[b]Oslo")[1]
    assert memtend("checks", "run")[0] == 1
    memtend("checks", "remove", json.loads(memtend("checks", "list", "--json")[1])[1]["id"])
    memtend("remember", "Teo lives in Turku.", "--at", "2026-02-01")
    code, out = memtend("checks", "run", "--set", "auto_apply=false")
    assert (code, "It would mend" in out) == (0, True)
    assert memtend("checks", "run", "--set", "auto_apply")[0] == 2
    memtend("refine")
    assert "2/2" in memtend("health")[1]
    assert json.loads(memtend("health", "--json")[1])["now"]["contradiction_rate"] == 1
    assert len(live(make_agent("default"))) == 2
