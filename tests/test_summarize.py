from datetime import timedelta

import pytest
from episode_cases import NO_PATTERN, PATTERNS
from fakes import START
from helpers import approve_all, found, planned, report, waiting

from memtend.language.patterns.episodes import Episode
from memtend.language.patterns.leaning import leaning
from memtend.testing import ScriptedModel

TOO_LONG = PATTERNS["long answers"]
TOO_SHORT = [
    f"User asked for a more detailed {what}." for what in ("reply", "answer", "response", "explanation", "message")
]
MIGRAINES = ["User had a migraine after red wine."] * 5


def happen(agent, texts, days_ago=40, memory_id=None, **values):
    at = (START - timedelta(days=days_ago - day) for day in range(len(texts)))
    return [agent.remember(text, memory_id, kind="episodic", at=next(at), **values).id for text in texts]


def summaries(agent, memory_id=None, status="live"):
    return [note for note in agent.notes(memory_id, status) if note.derived_from]


def test_ten_complaints_become_one_cited_note_above_its_episodes(agent):
    ids = happen(agent, TOO_LONG)
    preview = agent.refine(dry_run=True)
    assert planned(agent, agent.refine()) == planned(agent, preview)
    [summary] = summaries(agent)
    assert (summary.derived_from, summary.kind, summary.trust) == (tuple(ids), "semantic", "inferred")
    assert summary.text.split(" (")[0] in TOO_LONG
    assert found(agent, summary.text.split(" (")[0])[0] == summary.id
    assert (agent.refine().changed, agent.flags()) == (0, [])


def test_more_of_the_same_joins_the_summary(agent):
    ids = happen(agent, TOO_LONG[:5])
    agent.refine()
    ids += happen(agent, TOO_LONG[5:], days_ago=20)
    assert report(agent.refine(), "summarize").changes == {"extend_summary": 1}
    assert [summary.derived_from for summary in summaries(agent)] == [tuple(ids)]


def test_a_summary_cites_its_first_episodes_and_the_latest_but_not_a_whole_habit(agent):
    first = happen(agent, TOO_LONG[:5], days_ago=80)
    for days_ago in (60, 40, 20):
        agent.refine()
        latest = happen(agent, TOO_LONG[4:], days_ago=days_ago)[-5:]
    agent.refine()
    assert [summary.derived_from for summary in summaries(agent)] == [(*first, *latest)]
    assert agent.refine().changed == 0


def test_it_needs_five_episodes_that_count(agent):
    happen(agent, TOO_LONG[:4])
    happen(agent, TOO_LONG[4:5], importance=0.2), happen(agent, TOO_LONG[5:6], category="tool_output")
    (
        happen(agent, TOO_LONG[6:7], source="missing"),
        agent.remember(TOO_LONG[7]),
        happen(agent, TOO_LONG[8:], memory_id="b"),
    )
    agent.refine()
    assert summaries(agent) == []
    agent.dismiss_flag(agent.flags()[0].flag_id)
    agent.refine()
    assert [len(summary.derived_from) for summary in summaries(agent)] == [5]


def test_captured_complaints_count_because_reflection_marked_them(agent, clock):
    for number, what in enumerate(("answer", "reply", "response", "explanation", "last answer")):
        clock.advance(days=1)
        agent.record(f"c{number}", [{"role": "user", "content": f"Your {what} was too long."}])
    agent.refine()
    assert [len(summary.derived_from) for summary in summaries(agent) if summary.category == "summary"] == [5]


def test_one_dissenter_lowers_confidence(agent):
    happen(agent, [*TOO_LONG[:6], TOO_SHORT[0], *TOO_LONG[6:9]])
    agent.refine()
    assert [(len(s.derived_from), s.confidence) for s in summaries(agent)] == [(9, 0.9)]
    happen(agent, TOO_SHORT[1:3], days_ago=5)
    agent.refine()
    assert [(len(s.derived_from), s.confidence) for s in summaries(agent)] == [(9, 0.75)]


@pytest.mark.parametrize("cycle_between", [False, True])
def test_where_episodes_conflict_only_the_recent_pattern_counts(agent, cycle_between):
    happen(agent, TOO_LONG)
    if cycle_between:
        agent.refine()
    recent = happen(agent, TOO_SHORT, days_ago=10)
    agent.refine()
    assert [summary.derived_from for summary in summaries(agent)] == [tuple(recent)]
    assert len(summaries(agent, status="superseded")) == cycle_between
    assert agent.refine().changed == 0


def test_a_high_impact_summary_waits_and_is_proposed_once(agent):
    happen(agent, MIGRAINES)
    assert [entry.job for entry in agent.refine().pending] == ["summarize"]
    happen(agent, MIGRAINES, days_ago=20)
    agent.refine()
    assert (summaries(agent), len(waiting(agent))) == ([], 1)
    approve_all(agent)
    assert len(summaries(agent)) == 1


@pytest.mark.parametrize("auto_apply", [False, True])
def test_what_a_person_rejected_or_undid_is_not_proposed_again(make_agent, auto_apply):
    agent = make_agent(memory_consolidation={"auto_apply": auto_apply})
    happen(agent, TOO_LONG[:9])
    run = agent.refine()
    agent.undo(run.run_id, by="ana") if auto_apply else agent.reject(run.pending[0].plan_id, by="ana")
    happen(agent, TOO_LONG[9:], days_ago=1)
    agent.refine()
    assert (summaries(agent), agent.pending()) == ([], [])


def test_erasing_an_episode_erases_the_summary_and_the_rest_make_a_new_one(agent):
    ids = happen(agent, TOO_LONG)
    agent.refine(), agent.erase(note_id=ids[1])
    assert summaries(agent, status=None) == []
    agent.refine()
    assert [len(summary.derived_from) for summary in summaries(agent)] == [9]


def test_it_works_with_no_model_at_all(make_agent):
    agent = make_agent(embedder=None, judge=None)
    for name, texts in (NO_PATTERN | {"long": TOO_LONG}).items():
        happen(agent, texts, memory_id=name)
    assert report(agent.refine(jobs="summarize"), "summarize").changes == {"summarize_episodes": 1}
    assert len(summaries(agent, "long")) == 1


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("User doesn't want long answers.", False),
        ("The reply was not concise enough.", False),
        ("User said the answer was not detailed enough.", True),
        ("Please give me more detail in your answers.", True),
        ("Please, no more essays.", False),
        ("User wished the explanation had been half the length.", False),
        ("Asked for a TL;DR.", False),
        ("User said the flight was too long.", None),
        ("User no longer answers the phone.", None),
        ("The user read a long answer.", None),
    ],
)
def test_which_way_a_remark_leans(text, more):
    assert (leaning(text) and leaning(text).more) is more


@pytest.mark.parametrize("text", ["On 3 March, user rowed.", "User rowed yesterday (2024-02-29).", "User rowed again"])
def test_a_summary_leaves_out_the_occasion(text):
    assert Episode(text).text == "User rowed."


class TestWithABackgroundModel:
    def summarize(self, make_agent, answer, texts=TOO_LONG):
        model = ScriptedModel(by_task={"summarize_episodes": answer})
        agent = make_agent(background_model=model)
        happen(agent, texts)
        return agent, report(agent.refine(jobs="summarize"), "summarize"), model

    def claims(self, *texts, quote="too long", episodes=range(1, 11)):
        claims = [{"text": text, "episodes": list(episodes), "quote": quote} for text in texts]
        return {"kind": "semantic", "claims": claims}

    def test_each_claim_is_checked_against_its_episodes(self, make_agent):
        invented = (
            "The user prefers short answers because they are a surgeon.",
            "The user wants answers under 50 words.",
        )
        agent, job, _ = self.summarize(make_agent, self.claims("The user prefers short answers.", *invented))
        assert [(s.text, len(s.derived_from)) for s in summaries(agent)] == [("The user prefers short answers.", 10)]
        assert job.counts == {"claims_refused": 2}

    @pytest.mark.parametrize(
        ("text", "options"),
        [
            ("The user prefers long answers.", {}),
            ("The user prefers short answers.", {"quote": "I like them short"}),
            ("The user prefers short answers.", {"episodes": [1, 0, 99, -1]}),
        ],
    )
    def test_a_refused_answer_leaves_the_extractive_summary(self, make_agent, text, options):
        agent, _, _ = self.summarize(make_agent, self.claims(text, **options))
        assert [summary.text.split(" (")[0] in TOO_LONG for summary in summaries(agent)] == [True]

    def test_no_pattern_is_a_normal_outcome_and_is_asked_once(self, make_agent):
        agent, job, model = self.summarize(make_agent, self.claims())
        agent.refine(jobs="summarize")
        assert (job.status, job.counts, summaries(agent), len(model.requests)) == (
            "done",
            {"no_consistent_pattern": 1},
            [],
            1,
        )

    def test_a_failure_leaves_the_work_due(self, make_agent):
        agent, job, _ = self.summarize(make_agent, "no JSON")
        assert (job.remaining, len(job.errors), summaries(agent)) == (1, 1, [])
