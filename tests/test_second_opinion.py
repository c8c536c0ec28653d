import pytest

from memtend.jobs.merge.second_opinion import EXAM
from memtend.testing import ScriptedModel

KEPT, COPY = "Yara goes rowing on Sundays.", "Yara paddles on Sundays."


def opinions(*given):
    return {"pairs": [{"number": n, "a_says_all_of_b": same, "quote": q} for n, (same, q) in enumerate(given, 1)]}


PASSING = opinions(*((same, a) for a, _, same in EXAM))


@pytest.fixture
def refine(make_agent, judge):
    def start(*answers, exam=PASSING, pair=(KEPT, COPY), sure=0.8):
        model = ScriptedModel(by_task={"merge_pairs": list(answers), "merge_exam": exam}, tokens=500)
        agent = make_agent(background_model=model)
        judge.agree(*pair, sure)
        for text in pair:
            agent.remember(text)
        return agent, model, agent.refine(jobs="merge")

    return start


def live(agent):
    return [note.text for note in agent.notes(status="live")]


def test_a_model_tips_a_doubtful_pair(refine):
    agent, model, run = refine(opinions((True, "goes rowing")))
    assert (live(agent), run.waiting, run.tokens) == ([KEPT], 0, 1000)
    assert 'the background model agrees: "goes rowing"' in run.jobs[0].items[0]
    assert agent.refine(jobs="merge").tokens == 0 and len(model.requests) == 2
    agent.undo(run.run_id)
    assert agent.refine(jobs="merge").changed == 0 and live(agent) == [KEPT, COPY]


def test_a_failure_keeps_the_pair_due(refine):
    agent, _, run = refine(ConnectionError(), opinions((True, "goes rowing")))
    assert (run.status, run.changed, run.waiting, run.jobs[0].remaining) == ("partial", 0, 0, 1)
    assert "could not be reached" in run.jobs[0].errors[0].message
    assert agent.refine(jobs="merge").status == "done" and live(agent) == [KEPT]


def test_a_no_with_its_quote_spares_a_person_the_question(refine):
    agent, _, run = refine(opinions((False, "paddles")))
    assert (len(live(agent)), run.waiting, run.jobs[0].counts) == (2, 0, {"pairs_kept_apart": 1})


@pytest.mark.parametrize(
    "answer",
    [
        opinions((True, "rows a boat")),
        opinions((True, "on Sundays")),
        opinions((True, "")),
        opinions((False, "Yara")),
        opinions(),
        {"pairs": opinions((True, "goes rowing"))["pairs"] + opinions((False, "paddles"))["pairs"]},
    ],
)
def test_without_a_quote_that_bears_it_out_the_pair_waits(refine, answer):
    agent, _, run = refine(answer)
    assert (len(live(agent)), run.waiting) == (2, 1)


@pytest.mark.parametrize("exam", [opinions(*((True, a) for a, _, _ in EXAM)), opinions()])
def test_a_model_that_fails_the_exam_is_not_asked(refine, exam):
    agent, model, run = refine(opinions((True, "goes rowing")), exam=exam)
    assert (len(live(agent)), run.waiting, model.asked("merge_pairs")) == (2, 1, [])
    assert "got a test pair wrong" in run.jobs[0].items[0]


@pytest.mark.parametrize(
    ("pair", "sure"),
    [
        (("Anna reports to Ben.", "Ben reports to Anna."), 0.8),
        (("Invoice 10432 was paid.", "Invoice 10433 was paid."), 0.8),
        (("Yara eats peanuts.", "Yara never eats peanuts."), 0.8),
        (("Yara might row on Sundays.", "Yara rows on Sundays."), 0.8),
        ((KEPT, COPY), 0.1),
    ],
)
def test_no_yes_gets_past_a_veto_or_the_judge(refine, pair, sure):
    agent, _, _ = refine(lambda request: opinions((True, request.prompt.split('"')[1])), pair=pair, sure=sure)
    assert len(live(agent)) == 2
