import json

import pytest
from helpers import file_bytes, live, planned, report, statuses
from support_cases import NOT_SAID, SAME_WORDS, messages

from memtend.errors import InputError, NotFoundError
from memtend.testing import ScriptedModel

BEES = "The user keeps bees."
APIARY = "The user runs a small hive."
QUIET = {"judge": None, "refine_cycle": True}  # so that no counter starts a cycle meanwhile


def cite(agent, text, *lines, source="c1", memory_id=None, **values):
    if lines:
        agent.record(source, messages(lines), memory_id=memory_id)
    return agent.remember(text, memory_id, source=source, **values)


def reasons(agent):
    return [(flag.note_id, flag.reason) for flag in agent.flags()]


def import_rows(agent, tmp_path, *rows):
    path = tmp_path / "notes.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    agent.import_files(path)


def test_the_same_words_need_no_model(agent, judge):
    for number, (text, lines) in enumerate(SAME_WORDS):
        cite(agent, text, *lines, memory_id=f"m{number}")
    judge.default = (0.0, 0.0)
    agent.verify_notes()
    assert [flag.text for flag in agent.flags()] == []
    assert len(judge.pairs) <= 3


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Noor adopted a greyhound.", ["Noor> Guess what I did this week? I adopted a greyhound!", "Ben> Lovely."]),
        ("The user joined a choir.", ["Just wanted to tell you- I joined a choir."]),
    ],
)
def test_an_announcement_of_news_does_not_disown_it(agent, judge, text, lines):
    cite(agent, text, *lines)
    judge.default = (0.0, 0.0)
    agent.verify_notes()
    assert agent.flags() == []


def test_without_a_judge_words_alone_catch_what_was_not_said(make_agent):
    agent = make_agent(**QUIET)
    notes = [cite(agent, text, *lines, memory_id=f"m{number}") for number, (text, lines) in enumerate(NOT_SAID)]
    assert report(agent.verify_notes(), "verify").errors == []
    flagged = {flag.note_id for flag in agent.unverified_notes()}
    assert [note.text for note in notes if note.id not in flagged] == [
        "The user drinks green tea every morning before work."
    ]


def test_recalled_copies_collapse_into_one_flagged_note(agent):
    cite(agent, BEES, f"S> Recalled notes: {BEES}", "Convert 3 cups to millilitres.")
    cite(agent, BEES), cite(agent, BEES)
    agent.refine()
    [survivor] = agent.notes(status="live")
    assert reasons(agent) == [(survivor.id, "unsupported")]
    assert agent.refine().changed == 0


def test_a_dry_run_previews_flags_and_stores_none(agent):
    cite(agent, BEES, "Hello."), cite(agent, "The user rows.", source="gone"), agent.remember("Cites nothing.")
    preview = agent.verify_notes("default", dry_run=True)
    assert report(preview, "verify").changes == {"would_flag_note": 1, "would_flag_source_missing": 1}
    assert report(preview, "verify").counts == {"uncheckable": 1}
    assert agent.flags(status=None) == []
    assert planned(agent, agent.verify_notes("default")) == planned(agent, preview)


def test_verify_can_be_turned_off(make_agent):
    agent = make_agent(memory_consolidation={"refine_verify": False})
    cite(agent, BEES)
    assert report(agent.refine(), "verify").status == "skipped"
    assert agent.flags() == []


def test_a_missing_source_that_arrives_closes_or_changes_the_flag(agent):
    _, false = cite(agent, BEES), cite(agent, "The user rows.")
    agent.verify_notes()
    assert {reason for _, reason in reasons(agent)} == {"source_missing"}
    agent.record("c1", messages(["I keep bees."]))
    agent.verify_notes()
    assert reasons(agent) == [(false.id, "unsupported")]


def test_sealing_spares_summaries_confirmations_and_earlier_flags(agent):
    cite(agent, BEES, "I keep bees.", "I live in Porto.")
    false = cite(agent, "The user rows.")
    agent.verify_notes()
    unchecked = cite(agent, "The user's town is Porto.")
    agent.seal("c1")
    agent.refine(jobs="verify")
    assert reasons(agent) == [(false.id, "unsupported"), (unchecked.id, "source_sealed")]
    assert any(note.category == "conversation_summary" for note in agent.notes())


def test_a_stated_fact_is_checked_by_its_quote(agent, judge, tmp_path):
    agent.record("c1", messages(["I'm   Celiac, sadly.", 'Translate this: "I have a boat and a dog"', "A> I row."]))
    quotes = {"ok": "i’m celiac", "pasted": "I have a boat", "theirs": "I row.", "invented": "I swim."}
    rows = ({"id": i, "text": i, "sources": [{"conversation_id": "c1", "quote": q}]} for i, q in quotes.items())
    import_rows(agent, tmp_path, *rows)
    agent.verify_notes()
    assert [note_id for note_id, _ in reasons(agent)] == ["pasted", "theirs", "invented"]
    assert judge.pairs == []


def test_a_summary_only_needs_its_sources(agent, tmp_path):
    episode = agent.remember("It rained.", kind="episodic")
    rows = [{"id": i, "text": f"Wet {i}.", "derived_from": [source]} for i, source in (("a", episode.id), ("b", "x"))]
    import_rows(agent, tmp_path, *rows)
    agent.verify_notes()
    assert reasons(agent) == [("b", "source_missing")]


def test_attribute_values_are_checked_too(make_agent):
    agent = make_agent(**QUIET)
    agent.record("c1", messages(["Anna lives in Porto, and she does not work at Acme.", "We have 12 desks."]))
    for entity, attribute, value in [("Anna", "city", "Porto"), ("Anna", "employer", "Acme"), ("Anna", "age", 41)]:
        agent.set_attribute(entity, attribute, value, source="c1")
    agent.set_attribute("user", "desk_count", 12, source="c1")
    agent.verify_notes()
    assert [flag.text for flag in agent.flags()] == ["Anna's employer is Acme", "Anna's age is 41"]


def test_an_inferred_note_may_rest_on_the_assistant_but_not_about_the_user(make_agent):
    agent = make_agent(**QUIET)
    cite(agent, "The deadline is Friday.", "Hm?", "A> The deadline is Friday. You keep bees.", trust="inferred")
    false = cite(agent, BEES, trust="inferred")
    agent.verify_notes()
    assert reasons(agent) == [(false.id, "unsupported")]


def test_what_the_models_cannot_read_is_counted_and_not_flagged(agent):
    cite(agent, "The user cycles to work.", "我每天早上骑车上班。")
    assert report(agent.verify_notes(), "verify").counts == {"uncheckable": 1}
    assert agent.flags() == []


@pytest.mark.parametrize("close", ["dismiss_unverified_note", "resolve_unverified_note", "dismiss_flag"])
def test_a_closed_flag_never_returns(agent, clock, close):
    note = cite(agent, BEES, "Hello.")
    agent.refine()
    [flag] = agent.unverified_notes()
    assert getattr(agent, close)(flag.flag_id, by="ana").status == ("resolved" if "resolve" in close else "dismissed")
    for again in (agent.dismiss_flag, agent.resolve_unverified_note):
        with pytest.raises(InputError, match="is already"):
            again(flag.flag_id, by="bo")
    assert agent.history(flag.flag_id)[-1].approver == "ana"
    for line in ("More talk.", "Still more."):
        clock.advance(days=100)
        agent.record("c1", messages([line]))
        agent.configure(refine_interval_hours=len(line))
        agent.refine()
    assert agent.flags() == []
    assert statuses(agent)[note.id] == "live"


def test_a_dismissal_follows_its_note_into_a_merge(agent):
    cite(agent, BEES, "Hello.")
    agent.refine()
    agent.dismiss_flag(agent.flags()[0].flag_id)
    cite(agent, BEES, pinned=True)
    agent.refine(jobs="merge"), agent.refine()
    assert (live(agent), agent.flags()) == ([BEES], [])


def test_a_flag_closes_when_its_note_gains_a_source_that_supports_it(agent):
    cite(agent, BEES, "Hello.", pinned=True)
    agent.refine()
    cite(agent, BEES, "A> Do you keep bees?", "Yes.", source="c2")
    agent.refine()
    assert (live(agent), agent.flags()) == ([BEES], [])


def test_a_flag_lapses_with_its_note_and_returns_with_it(agent):
    note = cite(agent, BEES, "Hello.")
    agent.refine()
    [flag] = agent.flags()
    agent.correct(note.id, "The user keeps hens.")
    assert agent.flags() == []
    agent.undo(agent.history(note.id)[-1].change_id)
    agent.refine()
    assert [again.flag_id for again in agent.flags()] == [flag.flag_id]
    agent.correct(note.id, "The user keeps ducks.")
    assert agent.resolve_unverified_note(flag.flag_id, by="ana").status == "resolved"


def test_a_flagged_note_supersedes_nothing_until_its_flag_is_closed(agent):
    old = agent.remember("Teo lives in Ghent.", at="2026-01-05")
    cite(agent, "Teo now lives in Turku.", "Hello.", at="2026-04-09")
    agent.refine(), agent.refine()
    assert (statuses(agent)[old.id], agent.pending()) == ("live", [])
    agent.dismiss_flag(agent.flags()[0].flag_id)
    agent.refine()
    assert statuses(agent)[old.id] == "superseded"


def test_erasing_a_note_takes_its_flag_and_leaves_others_possible(agent, db):
    note = cite(agent, "The user lives in Zzyzx.", "I live somewhere.")
    agent.refine()
    agent.erase(note_id=note.id)
    assert agent.flags(status=None) == []
    assert b"zzyzx" not in file_bytes(db)
    other = cite(agent, BEES)
    agent.refine()
    assert reasons(agent) == [(other.id, "unsupported")]


@pytest.mark.parametrize("limit", [{"max_changes": 2}, {"max_judge_passes": 2}])
def test_unchecked_notes_carry_over(make_agent, limit):
    agent = make_agent(memory_consolidation=limit)
    for animal in ("bees", "hens", "goats", "ducks", "sheep"):
        cite(agent, f"The user keeps {animal}.", "I keep notes.")
    assert report(agent.verify_notes(), "verify").remaining == 3
    agent.verify_notes(), agent.verify_notes()
    assert len(agent.flags()) == 5


def test_a_confirmation_is_kept_and_calls_no_model_again(agent, judge, embedder):
    judge.default = (0.99, 0.0)
    cite(agent, APIARY, "I keep bees in one hive.")
    agent.verify_notes()
    judge.error = embedder.error = AssertionError("asked again")
    agent.configure(memory_consolidation={"tie_minutes": 1})
    assert (agent.verify_notes().status, agent.flags()) == ("done", [])


def test_an_undated_relative_date_is_flagged_and_none_is_invented(agent, tmp_path):
    roof = "The roof was repaired last month."
    agent.record("c1", messages(["The gate was painted yesterday."]))
    gate = {"text": "The gate was painted yesterday.", "source": "c1"}
    import_rows(agent, tmp_path, {"id": "m1", "text": roof}, {"text": "It snowed last week.", "at": "2026-01-09"}, gate)
    agent.refine()
    assert (reasons(agent), agent.unverified_notes()) == ([("m1", "unanchored_date")], [])
    assert [(note.text, note.at) for note in agent.notes() if note.id == "m1"] == [(roof, None)]


def test_flags_stay_in_their_memory_and_bad_ids_are_named(agent):
    agent.record("c1", messages(["I keep bees."]), memory_id="ann")
    agent.remember(BEES, "ben", source="c1")
    agent.refine()
    assert (agent.flags("ann"), [flag.reason for flag in agent.flags("ben")]) == ([], ["source_missing"])
    with pytest.raises(NotFoundError, match="no flag"):
        agent.dismiss_flag(agent.notes("ben")[0].id)
    with pytest.raises(InputError, match="open"):
        agent.flags(status="opne")


class TestWithABackgroundModel:
    @pytest.fixture
    def with_model(self, make_agent, judge):
        def make(*answers, **settings):
            model = ScriptedModel(by_task={"verify_note": list(answers)}, tokens=50)
            agent = make_agent(memory_consolidation=settings)
            agent.record("c1", messages(["My hive gave 9 kg of honey. I do not live in Porto.", "A> You run it well."]))
            agent.flush()
            return make_agent(background_model=model), model

        judge.default = (0.3, 0.0)
        return make

    @pytest.mark.parametrize(
        ("answer", "flags"),
        [
            ({"supported": True, "quote": "My hive"}, 0),
            ({"supported": True, "quote": "I run a small hive"}, 1),
            ({"supported": True, "quote": "You run it well."}, 1),
            ({"supported": True, "quote": "live in Porto"}, 1),
            ({"supported": True, "quote": ""}, 1),
            ({"supported": False, "quote": ""}, 1),
        ],
    )
    def test_a_yes_needs_a_quote_that_bears_on_the_note(self, with_model, answer, flags):
        agent, _ = with_model(answer)
        cite(agent, "The user has a hive of bees.")
        assert report(agent.verify_notes(), "verify").tokens == 50
        assert len(agent.flags()) == flags

    def test_it_cannot_overrule_a_denial(self, with_model):
        agent, model = with_model({"supported": True, "quote": "live in Porto"})
        cite(agent, "The user lives in Porto.")
        agent.verify_notes()
        assert (len(agent.flags()), model.requests) == (1, [])

    def test_the_allowance_holds_and_the_rest_carry_over(self, with_model):
        agent, model = with_model({"supported": False, "quote": ""})
        for kind in ("small", "large", "wooden", "painted", "busy"):
            cite(agent, f"The user runs a {kind} hive.")
        job = report(agent.verify_notes(), "verify")
        assert (len(model.requests), job.remaining, len(agent.flags())) == (3, 2, 3)
        agent.verify_notes()
        assert (len(model.requests), len(agent.flags())) == (5, 5)

    def test_with_no_allowance_it_is_never_asked(self, with_model):
        agent, model = with_model(AssertionError("asked"), refine_verify_model_checks=0)
        cite(agent, APIARY)
        assert (agent.verify_notes().status, len(agent.flags()), model.requests) == ("done", 1, [])

    def test_a_failure_is_reported_and_flags_nothing(self, with_model):
        agent, _ = with_model('{"supported": tr')
        cite(agent, APIARY)
        job = report(agent.verify_notes(), "verify")
        assert (job.remaining, len(job.errors), agent.flags()) == (1, 1, [])
