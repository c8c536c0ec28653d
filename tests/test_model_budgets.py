import pytest
from pydantic import BaseModel
from pydantic_ai.exceptions import ModelHTTPError

from memtend.changes.acting import act
from memtend.errors import InputError
from memtend.jobs.job import Job
from memtend.models.tasks import Task
from memtend.testing import Answer, ScriptedModel


class Items(BaseModel):
    items: list[str]


NOTHING = {"items": []}


@pytest.fixture
def asker(make_agent):
    """An agent with a job that asks one question for each fresh note."""

    def make(model, notes=10, strong=False, **settings):
        def plan(view, *_):
            for note in view.fresh() or view.notes() * view.urgent:
                view.count("answered", view.ask(Task("probe", "List.", Items, strong), note.text) is not None)
            return ()

        agent = make_agent(background_model=model, refine_cycle=True, memory_consolidation=settings)
        agent.probe = Job("probe", plan)
        for number in range(notes):
            agent.remember(f"Note {number}.")
        return agent.add_job(agent.probe)

    return make


def cycle(agent, **options):
    return agent.refine(jobs="probe", **options)


def answered(run):
    return run.jobs[0].counts.get("answered", 0)


def test_an_empty_answer_is_no_failure_and_is_not_asked_twice(asker):
    agent = asker(model := ScriptedModel(NOTHING))
    run = cycle(agent)
    assert (run.status, run.jobs[0].errors, run.tokens_estimated) == ("done", [], True)
    agent.configure(memory_consolidation={"max_changes": 7})  # other settings call for a new look at everything
    assert (answered(cycle(agent)), len(model.requests)) == (10, 10)


def test_each_broken_answer_is_billed_and_none_is_retried(asker):
    agent = asker(model := ScriptedModel('{"items": ["Owns a can', tokens=500), max_model_calls=3)
    run = cycle(agent)
    assert (len(model.requests), run.tokens, run.tokens_estimated) == (3, 1500, False)
    assert (run.status, len(run.jobs[0].errors), run.jobs[0].remaining) == ("partial", 3, 10)


def test_questions_that_always_fail_do_not_starve_the_rest(asker):
    agent = asker(ScriptedModel(lambda request: "?" if request.prompt < "Note 3" else NOTHING))
    assert [answered(cycle(agent)) for _ in range(2)] == [0, 7]


@pytest.mark.parametrize("budget", ["max_tokens_per_cycle", "max_tokens_per_day"])
def test_a_token_budget_holds_and_the_work_carries_over(asker, clock, budget):
    agent = asker(ScriptedModel(NOTHING, tokens=500), notes=5, **{budget: 1700})
    run = cycle(agent)
    assert (run.tokens, run.jobs[0].remaining) == (1500, 2) and budget in run.jobs[0].items[0]
    clock.advance(days=1)
    run = cycle(agent)
    assert (run.tokens, run.status) == (1000, "done")


def test_the_days_budget_holds_across_cycles_and_restarts(asker, clock):
    model = ScriptedModel(Answer(delay=60))
    for _ in range(2):
        agent = asker(model, notes=2, max_model_calls_per_day=5, model_timeout_seconds=0.2)
        runs = [cycle(agent) for _ in range(5)]
    assert len(model.requests) <= 5 and sum(job.model_calls for r in agent.refine_runs() for job in r.jobs) == 5
    assert all(run.status == "partial" and "the day's budget" in run.jobs[0].items[0] for run in runs[1:])


def test_unattended_work_backs_off_and_a_person_does_not_wait(asker, clock):
    agent = asker(model := ScriptedModel(*[TimeoutError] * 5, NOTHING), notes=1)
    reports, calls = [], []
    for _ in range(20):
        act(agent._context, "default", agent.probe, trigger="capture", reports=reports)
        calls.append(len(model.requests))
        clock.advance(minutes=1)
    assert [calls.index(n) for n in range(1, 6)] == [0, 1, 2, 7, 17]
    assert all(report.errors for report in reports) and "is not asked before" in reports[-1].errors[0].message
    assert cycle(agent).status == "done"


@pytest.mark.parametrize("limit", [{"max_model_calls": 4}, {"max_tokens_per_cycle": 2200}])
def test_the_real_run_repeats_the_preview_for_free(asker, limit):
    agent = asker(ScriptedModel(NOTHING, tokens=500), **limit)
    preview, run = cycle(agent, dry_run=True), cycle(agent)
    assert (answered(preview), preview.tokens) == (4, 2000)
    assert (answered(run), run.tokens) == (4, 0)


def test_erasure_empties_the_cache(asker, db):
    agent = asker(ScriptedModel({"items": ["Quillfeather"]}), notes=1)
    cycle(agent)
    agent.erase(note_id=agent.notes()[0].id)
    assert b"Quillfeather" not in b"".join(path.read_bytes() for path in db.parent.iterdir())


def test_a_models_name_is_saved_and_checked(make_agent):
    make_agent(model="tiny@http://127.0.0.1:9/v1", background_model="test")
    agent = make_agent()
    assert (agent.settings.model, agent._context.models.background.name) == ("tiny@http://127.0.0.1:9/v1", "test")
    assert make_agent(background_model=None)._context.models.background is None
    for name in ("gpt", "localhost:11434/v1", "http://me:hunter2@127.0.0.1/v1"):
        with pytest.raises(InputError) as error:
            agent.configure(strong_model=name)
        assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("said", ["maximum context length is 8192 tokens", "exceeds the available context size"])
def test_questions_that_are_too_long_do_not_block_the_others(asker, clock, said):
    too_long = ModelHTTPError(400, "tiny", {"message": said})
    model = ScriptedModel(lambda request: too_long if request.prompt < "Note 3" else NOTHING)
    agent = asker(model, notes=5, max_model_calls=3)
    runs = [cycle(agent, dry_run=True), cycle(agent), cycle(agent)]
    assert ([answered(run) for run in runs], len(model.requests)) == ([0, 0, 2], 5)
    assert "longer than the model's context" in runs[-1].jobs[0].errors[0].message
    clock.advance(days=7)
    cycle(agent)
    assert len(model.requests) == 8
