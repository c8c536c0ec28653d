"""Registering tools, the tool log, and tool revisions."""

import json
from functools import partial

import pytest
from helpers import approve_all, file_bytes, planned, report
from tool_runs import TOOLS, find_order, in_the_foreground, learn, learned, record_refunds, refund, talk

from memtend import InputError, NotFoundError
from memtend.cli import run as cli
from memtend.testing import ScriptedModel

LATE = "Error: refund window closed for Maria Okonkwo, card 4111111111111111"
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TIP = {"error": 1, "quote": "window closed", "advice": "Check the date with `find_order` first."}


@pytest.fixture
def make_agent(make_agent):
    return in_the_foreground(make_agent)


def notes(agent):
    return {tool.name: tool.notes for tool in agent.tools() if tool.notes}


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "function", "function": {"name": "weather", "description": "Now.", "parameters": SCHEMA}},
        {"type": "function", "name": "weather", "description": "Now.", "parameters": SCHEMA},
        {"name": "weather", "description": "Now.", "input_schema": SCHEMA},
        {"name": "weather", "description": "Now.", "inputSchema": SCHEMA},
    ],
)
def test_every_spelling_of_a_schema_is_the_same_tool(make_agent, schema):
    (tool,) = make_agent(tools=[schema]).tools()
    assert (tool.name, tool.description, tool.parameters) == ("weather", "Now.", SCHEMA)


def test_functions_are_saved_and_outlive_their_process(make_agent):
    class Session:
        pass

    async def ping(host: str, session: Session, tries=2):
        """Ping it."""

    first = make_agent(tools=iter([ping, partial(find_order)]))
    assert first.tool_functions["ping"] is ping
    assert first.tools()[1].parameters["required"] == ["host", "session"]
    later = make_agent()
    assert (later.tools(), later.tool_functions) == (first.tools(), {})


@pytest.mark.parametrize(
    "tools", ["find_order", [3], [lambda: 1], [{"description": "x"}], [{"name": "a b"}], [find_order, "find_order"]]
)
def test_bad_tools_are_refused_before_a_file_is_made(make_agent, db, tools):
    with pytest.raises(InputError, match="tool"):
        make_agent(tools=tools)
    assert not db.exists()


def test_the_log_is_the_same_however_the_messages_arrive(agent):
    messages = refund(1, LATE)
    agent.record("c", messages, "whole", False)
    for end in range(1, len(messages) + 1):
        agent.record("c", messages[:end], "piecemeal")
    agent.record("c", [], "piecemeal", False)
    (whole,), (piecemeal,) = agent.tool_log("whole"), agent.tool_log("piecemeal")
    assert whole.to_dict() | {"ref": ""} == piecemeal.to_dict() | {"ref": ""}
    assert [(call.tool, call.outcome) for call in whole.calls] == [("find_order", "ok"), ("issue_refund", "failed")]
    assert whole.calls[1].origins == {"payment_id": "find_order"}


def test_imports_fill_the_log_and_exports_carry_what_was_learned(make_agent, tmp_path):
    source = make_agent(tools=TOOLS)
    record_refunds(source)
    record_refunds(source, 2, LATE, None, start=10)
    source.configure(memory_consolidation={"skill_infer_success": False})
    learn(source)
    approve_all(source)
    (tmp_path / "all.jsonl").write_text("".join(line.rstrip("\n") + "\n" for line in source.export()))
    copy = make_agent("copy")
    copy.import_files(tmp_path / "all.jsonl")
    assert (copy.tool_usage(), copy.tools(), copy.skills()) == (source.tool_usage(), source.tools(), source.skills())
    assert len(copy.skill_evidence("issue-refund")) == 5
    assert (learn(copy).changed, copy.pending()) == (0, [])


def test_a_repeated_failure_waits_as_a_revision_that_cites_its_calls(make_agent):
    agent = make_agent(tools=TOOLS)
    record_refunds(agent, 3, LATE, False)
    record_refunds(agent, 1, "Error: bank holiday", False, start=3)
    record_refunds(agent, 1, start=4)
    preview = learn(agent, dry_run=True)
    assert (report(preview, "toolbox").changes, agent.tool_revisions()) == ({"planned_tool_revisions": 1}, [])
    run = learn(agent)
    assert planned(agent, run) == planned(agent, preview)
    assert ([entry.kind for entry in run.pending], run.changed, notes(agent)) == (["tool_revision"], 0, {})
    (revision,) = agent.tool_revisions()
    assert (revision.tool, revision.status) == ("issue_refund", "proposed")
    assert revision.text.splitlines()[1:] == [
        '- Can fail with "refund window closed for <name>, card <number>".',
        '- A call that worked, with its values masked: {"payment_id": "<text>", "amount": "<number>"}',
    ]
    assert [(c.conversation_id, c.message, c.call_id) for c in revision.calls] == [
        (f"c{n}", 3, "call-1") for n in range(3)
    ]
    assert agent.trace_source(revision.calls[0].ref) == ("user-0", "c0")
    assert not [word for word in ("Maria", "Okonkwo", "41111111", "card_77", "user-0") if word in learned(agent)]


def test_a_revision_only_adds_and_can_be_undone(make_agent):
    agent = make_agent(tools=TOOLS)
    record_refunds(agent, 2, LATE, False)
    (revision,) = agent.review_tools()
    assert list(agent.review_tools()) == [revision]
    (change,) = make_agent().apply_tool_revision(revision.revision_id, approved_by="ana").done
    assert (change.approver, agent.apply_tool_revision(revision.revision_id).done) == ("ana", [])
    assert agent.tools()[1].full_description == f"Pay the money back.\n\n{revision.text}"
    agent.undo(change.change_id)
    record_refunds(agent, 2, LATE, False, start=2)
    assert (learn(agent).waiting, notes(agent)) == (0, {})
    with pytest.raises(NotFoundError):
        agent.apply_tool_revision("revision-none")


def test_after_a_rejection_only_a_new_cause_is_proposed(agent):
    record_refunds(agent, 2, LATE, False)
    agent.reject(learn(agent).pending[0].plan_id)
    record_refunds(agent, 2, LATE, False, start=2)
    assert learn(agent).waiting == 0
    record_refunds(agent, 2, "Error: bank holiday", False, start=4)
    learn(agent)
    assert [r.text for r in agent.tool_revisions()] == ['Usage notes:\n- Can fail with "bank holiday".']


@pytest.mark.parametrize(("mode", "applied", "status"), [("auto", ["issue_refund"], "done"), ("off", [], "skipped")])
def test_the_review_can_be_automatic_or_off(make_agent, mode, applied, status):
    agent = make_agent(memory_consolidation={"refine_tool_review": mode})
    record_refunds(agent, 2, LATE, False)
    assert report(learn(agent), "toolbox").status == status
    assert (list(notes(agent)), agent.pending()) == (applied, [])


def test_an_agent_with_neither_tools_nor_a_log_skips_the_job(agent):
    agent.record("c", talk("Hello"))
    assert report(learn(agent), "toolbox").status == "skipped"


def test_a_note_says_what_worked_afterwards(agent):
    for n in range(2):
        agent.record(f"a{n}", talk("Find it", ("old_search", {}, "Error: index is gone"), "new_search"), success=True)
        agent.record(f"b{n}", talk("Send it", ("send", {}, "Error: not signed in"), "sign_in", "send"), success=True)
        agent.record(f"c{n}", talk("Pay", ("pay", {}, "Error: bad request"), ("pay", {"currency": "EUR"}, "paid")))
    texts = {revision.tool: revision.text for revision in agent.review_tools()}
    assert "`new_search` worked instead" in texts["old_search"]
    assert "after a call to `sign_in`" in texts["send"]
    assert "once `currency` was given" in texts["pay"]


def test_usage_flags_are_listed_and_propose_nothing(make_agent):
    agent = make_agent(tools=[*TOOLS, "send_coupon"])
    agent.record("c", refund(1), tools=TOOLS)
    for run in (learn(agent), learn(agent)):
        assert report(run, "toolbox").items == [
            "usage flag: send_coupon was never offered",
            "usage flag: track_parcel was offered and never called",
        ]
    assert ([use.tool for use in agent.review_tools().flags], agent.pending()) == (["send_coupon", "track_parcel"], [])


def test_the_model_sees_only_masked_text_and_only_once(make_agent):
    model = ScriptedModel({"tips": [TIP]})
    agent = make_agent(tools=TOOLS, background_model=model)
    record_refunds(agent, 2, LATE, False)
    learn(agent, dry_run=True)
    learn(agent)
    record_refunds(agent, 1, LATE, False, start=2)
    assert learn(agent).waiting == 0
    assert TIP["advice"] in agent.tool_revisions()[0].text
    (prompt,) = model.prompts
    assert "window closed" in prompt and "Okonkwo" not in prompt and "W900" not in prompt


@pytest.mark.parametrize(
    "fault", [{"quote": "made up"}, {"error": 7}, {"advice": "Ask Maria first."}, {"advice": "Call delete_all first."}]
)
def test_advice_that_does_not_hold_is_left_out(make_agent, fault):
    agent = make_agent(tools=TOOLS, background_model=ScriptedModel({"tips": [TIP | fault]}))
    record_refunds(agent, 2, LATE, False)
    assert agent.review_tools()[0].text.endswith('card <number>".')


def test_a_failed_model_is_reported_and_its_advice_stays_due(make_agent, clock):
    agent = make_agent(tools=TOOLS, background_model=ScriptedModel(ConnectionError("down")))
    record_refunds(agent, 2, LATE, False)
    job = report(learn(agent), "toolbox")
    assert (job.status, len(job.errors), job.waiting, job.remaining) == ("partial", 1, 1, 1)
    clock.advance(days=1)
    mended = make_agent(background_model=ScriptedModel({"tips": [TIP]}))
    assert report(learn(mended), "toolbox").status == "done"
    assert mended.tool_revisions()[1].text.endswith(TIP["advice"])


def test_a_trace_goes_with_its_conversation_and_outlasts_a_seal(agent, db):
    record_refunds(agent, 2, "Error: pineapple shortage", False)
    agent.seal("c0", "user-0")
    assert len(agent.tool_log("user-0")) == 1
    agent.erase("user-0")
    agent.erase("user-1", conversation_id="c1")
    assert (agent.tool_usage(), list(agent.review_tools())) == ([], [])
    assert b"pineapple" not in file_bytes(db)


def test_agents_do_not_share_a_log(make_agent):
    record_refunds(make_agent("one"), 2, LATE, False)
    assert make_agent("other").tool_usage() == []


def test_the_command_lists_tools_with_their_revisions(make_agent, db, capsys):
    agent = make_agent("default", tools=TOOLS)
    record_refunds(agent, 2, LATE, False)
    plan_id = learn(agent).pending[0].plan_id
    assert cli(["tools", "--db", str(db)]) == 0
    out = capsys.readouterr().out
    assert "issue_refund  2 calls, 2 failed" in out and f"memtend approve {plan_id}" in out
    cli(["tools", "--db", str(db), "--json"])
    assert [len(tool["revisions"]) for tool in json.loads(capsys.readouterr().out)] == [0, 1, 0]
