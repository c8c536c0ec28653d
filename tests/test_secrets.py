import pytest
from helpers import live
from pages import every_page

from memtend import Job
from memtend.cli import run
from memtend.jobs.stated_facts.proposals import TASK
from memtend.models.tasks import numbered
from memtend.testing import ScriptedModel

KEY = "sk-proj-" + "q7Zr2LmX9vTb4Kd8Wn3Hs6Yc"
VALUES = ("q7Zr2LmX9v", "Zebra41x", "Okapi52y", "Tapir63z")


def leaks(text):
    return [value for value in VALUES if value in str(text)]


@pytest.fixture
def holding(agent):
    agent.record("c1", [{"role": "user", "content": f"I live in Oslo. My OpenAI key is {KEY}."}])
    agent.remember("The billing database password is Zebra41x.", at="2024-01-01", id="old")
    agent.remember("The billing database password is Zebra41x.", at="2024-01-02")
    agent.correct("old", "The billing database password is Okapi52y.")
    agent.set_attribute("Router", "password", "Tapir63z", at="2024-01-01")
    agent.set_attribute("Router", "password", "Okapi52y", at="2024-02-01")
    return agent


@pytest.mark.parametrize(
    "said",
    [
        f"My OpenAI key is {KEY}",
        f"I use {KEY} for billing.",
        "Our database is at postgres://bo:Zebra41x@host/app",
        'My passphrase is "I own 3 boats. I keep Zebra41x in Oslo".',
    ],
)
def test_capture_keeps_the_facts_beside_a_secret_and_never_the_secret(agent, said):
    agent.record("c1", [{"role": "user", "content": f"I live in Lisbon. {said}"}])
    agent.refine()
    assert live(agent) == ["User lives in Lisbon."]
    agent.seal("c1")
    assert not leaks(agent.notes())


def test_remember_stores_it_and_says_so(agent, caplog):
    note = agent.remember("The billing database password is Zebra41x.")
    assert "Zebra41x" in note.text and f"{note.id} holds a credential (password)" in caplog.text
    assert not leaks(caplog.text)


def test_verify_flags_each_stored_one_once(agent):
    held = [agent.remember(f"Bill with {KEY}."), agent.remember("The router.", metadata={"password": "Tapir63z"})]
    agent.remember("The password is required.")
    agent.refine()
    assert {(flag.note_id, flag.reason) for flag in agent.flags()} == {(note.id, "secret") for note in held}
    assert agent.refine().changed == 0


def test_no_report_or_page_shows_a_value(holding):
    runs = [holding.refine(dry_run=True), holding.refine(), *holding.refine_runs()]
    assert "[secret]" in str(runs[0].to_dict()) and not leaks([run.to_dict() for run in runs])
    pages = every_page(holding)
    assert any("password is [secret]" in page for page in pages.values())
    assert {address: leaks(page) for address, page in pages.items() if leaks(page)} == {}


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_no_command_that_reviews_shows_a_value(holding, db, capsys, form):
    report = holding.refine()
    for command in (["review", "--run", report.run_id], ["flags"], ["history", "old"], ["entities", "Router"]):
        assert run([*command, "--db", str(db), "--agent-id", "test", *form]) == 0
        shown = capsys.readouterr().out
        assert "[secret]" in shown and not leaks(shown), command


def test_no_prompt_holds_a_stored_value_and_two_values_stay_apart(holding, make_agent):
    model = ScriptedModel({"items": []}, by_task={"chat": "Fine."})
    agent = make_agent(model=model, background_model=model)
    texts = ["Login\npassword: Zebra41x", 'Login\npassword: "Okapi52y"']
    agent.add_job(Job("asks", lambda view, settings, now: view.ask(TASK, numbered("Notes", texts)).items))
    agent.refine()
    agent.run("What is the billing database password?", conversation_id="c1")
    assert any("[secret 1]" in prompt and "[secret 2]" in prompt for prompt in model.prompts)
    assert not leaks([(request.instructions, request.messages) for request in model.requests])
