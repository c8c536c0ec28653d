"""Promotion, matching, the holdout, review, staleness and export of skills."""

import json
import re

import pytest
import yaml
from helpers import approve_all, file_bytes, planned, report
from tool_runs import TOOLS, find_order, in_the_foreground, learn, learned, record_refunds, refund, talk

from memtend import InputError, Job, NotFoundError
from memtend.cli import run as cli
from memtend.records.change import Change, add
from memtend.records.note import Note
from memtend.store.tool_log import ToolLog
from memtend.testing import Call, ScriptedModel

WORDING = {"name": "Refund an order", "when": "Use when a customer wants money back", "purposes": ["Find it.", "Pay."]}


@pytest.fixture
def make_agent(make_agent):
    return in_the_foreground(make_agent)


@pytest.fixture
def shop(make_agent):
    """An agent with one skill in shadow."""
    agent = make_agent(tools=TOOLS)
    record_refunds(agent)
    agent.record("where", talk("Where is my order W1?", "track_parcel"))
    learn(agent)
    return agent


def standing(agent):
    return {skill.name: skill.status for skill in agent.skills()}


def flags(agent):
    return [flag.reason for flag in agent.flags()]


def paths_learned(agent, runs):
    for number, (calls, success) in enumerate(runs):
        agent.record(f"r{number}", talk(f"Request {number}", *calls), success=success)
    learn(agent)
    return sorted(" ".join(skill.tools) for skill in agent.skills())


def test_a_repeated_workflow_becomes_a_shadow_skill_that_a_person_could_follow(shop):
    (skill,) = shop.skills()
    assert skill.text == (
        "Skill: issue-refund\n"
        'Use when a request mentions "refund", and the task leads to `issue_refund`.\n\n'
        "Steps:\n"
        "1. Call `find_order` with order_id (from the user). Look up an order.\n"
        "2. Call `issue_refund` with payment_id (from `find_order`) and amount. Pay the money back."
    )
    assert (skill.status, [plan.kind for plan in shop.pending()]) == ("shadow", ["skill_activation"])
    assert sorted(run.conversation_id for run in shop.skill_evidence(skill.name)) == [f"c{n}" for n in range(5)]
    assert shop.match_skills("I want a refund") == []
    assert not re.search(r"W900|card_77|user-\d", learned(shop))


FAILED = ("b", {}, "Error: no")


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([("ab", True)] * 4, []),
        ([("a", True)] * 5, []),
        ([("aaa", True)] * 5, []),
        ([("ab", True)] * 4 + [("ab", False)], ["a b"]),
        ([("ab", True)] * 5 + [("ab", False)] * 2, []),
        ([("ab", True)] * 5 + [(["a", FAILED], False)] * 2, []),
        ([("ab", None)] * 5, ["a b"]),
        ([(["a", FAILED], None)] * 5, []),
        ([("abcd", True)] * 5, ["a b c d"]),
        ([(f"{x}ab{y}", True) for x, y in zip("cdefg", "hijkl", strict=True)], ["a b"]),
        ([("aabab", True), (["a", FAILED, "think", "b"], True)] * 3, ["a b"]),
        ([("ab", True)] + [(f"a{x}b", True) for x in "cdef"], ["a b"]),
        ([(["a", FAILED, "c"], True)] * 5, ["a c"]),
        ([("abc", True), ("abd", True)] * 5, ["a b c", "a b d"]),
        ([(["a", "b", "transfer_to_human_agents"], True)] * 5, []),
        ([(["a", "escalate"], True)] * 5, []),
        ([(["a", "transfer_funds"], True)] * 5, ["a transfer_funds"]),
    ],
)
def test_the_gates(agent, runs, expected):
    assert paths_learned(agent, runs) == expected


def test_one_request_old_runs_and_giving_up_make_no_skill(agent, clock):
    record_refunds(agent)
    clock.advance(days=31)
    for number in range(5):
        agent.record(f"same{number}", talk("Do it", "a", "b"), success=True)
        sorry = {"role": "assistant", "content": "Sorry, I am unable to do that."}
        agent.record(f"sorry{number}", [*talk(f"Try {number}", "c", "d"), sorry], success=True)
    assert learn(agent).changed == 0


@pytest.mark.parametrize(("success", "runs"), [(None, [5]), (True, [])])
def test_an_open_ended_chat_holds_many_runs(agent, success, runs):
    for number in range(5):
        agent.record("chat", refund(number), success=success)
        agent.record("chat", talk(f"Where is parcel W{number}?", "track_parcel") if number % 2 else [])
    learn(agent)
    assert [skill.runs for skill in agent.skills() if "refund" in skill.cues] == runs


def test_the_best_three_go_on_and_only_new_calls_bring_the_next(agent):
    runs = [(path, True) for path, count in (("ab", 5), ("cd", 6), ("ef", 7), ("gh", 8)) for _ in range(count)]
    assert paths_learned(agent, runs) == ["c d", "e f", "g h"]
    agent.record("chat", talk("Nice day"), tools=["a"])
    assert learn(agent).changed == 0
    agent.record("more", talk("Again", "a", "b"), success=True)
    assert learn(agent).changed == 1


def test_a_second_cycle_reads_no_trace_asks_no_model_and_proposes_nothing(make_agent, monkeypatch):
    model = ScriptedModel(WORDING)
    agent = make_agent(tools=TOOLS, background_model=model)
    record_refunds(agent)
    preview = learn(agent, dry_run=True)
    assert (agent.skills(), agent.pending()) == ([], [])
    assert planned(agent, learn(agent)) == planned(agent, preview)
    approve_all(agent)
    monkeypatch.delattr(ToolLog, "latest")
    again = learn(agent)
    assert (again.status, again.changed, again.waiting, len(model.requests)) == ("done", 0, 0, 1)
    (skill,) = agent.skills()
    assert (skill.name, skill.when) == ("refund-an-order", "Use when a customer wants money back.")
    assert skill.steps[1].endswith("back. Pay.") and "W900" not in model.prompts[0]


@pytest.mark.parametrize(("name", "when"), [("Okonkwo", "Use when order W9001 is late."), ("the name", "when")])
def test_a_models_wording_cannot_bring_in_values_junk_or_steps(make_agent, name, when):
    answer = {"name": name, "when": when, "purposes": ["One.", "Two.", "Wipe it."]}
    agent, plain = make_agent(background_model=ScriptedModel(answer)), make_agent("plain")
    for one in (agent, plain):
        record_refunds(one)
        learn(one)
    assert agent.skills() == plain.skills() != []


def test_a_failed_model_costs_no_skill_and_words_it_later(make_agent, clock):
    agent = make_agent(background_model=ScriptedModel("not JSON"))
    record_refunds(agent)
    assert report(learn(agent), "promotion").status == "partial"
    approve_all(agent)
    clock.advance(days=1)
    mended = make_agent(background_model=ScriptedModel(WORDING))
    learn(mended)
    assert [change.operation for change in approve_all(mended)] == ["reword_skill"]
    assert mended.skill("issue-refund").when.endswith("money back.")


def test_one_users_words_are_no_cue(agent):
    for number in range(6):
        said = f"Refund {number}" + " for my insulin" * (number < 4)
        agent.record(f"c{number}", talk(said, "find", "pay"), "ana" if number < 4 else f"u{number}", True)
    learn(agent)
    assert list(agent.skills()[0].cues) == ["refund"]


def test_known_failures_are_its_pitfalls_and_are_exported_once_a_person_approves(agent, tmp_path):
    record_refunds(agent, 8)
    record_refunds(agent, 2, "Error: window closed", False, start=8)
    learn(agent)
    assert agent.skills()[0].pitfalls == ('`issue_refund`: Can fail with "window closed".',)
    assert "window closed" not in agent.export_skills(tmp_path)[0].read_text()
    agent.activate_skill(agent.skills()[0].name, by="ana")
    assert "window closed" in agent.export_skills(tmp_path)[0].read_text()


def test_approval_activates_and_undo_takes_it_back(shop):
    (change,) = approve_all(shop)
    assert [skill.name for skill in shop.match_skills("Refunds, how do they work?")] == ["issue-refund"]
    assert shop.match_skills("Where is my order?") == shop.match_skills("") == []
    shop.undo(change.change_id)
    record_refunds(shop, start=5)
    assert (learn(shop).waiting, standing(shop)) == (0, {"issue-refund": "shadow"})


def test_what_was_rejected_or_undone_is_not_proposed_again_nor_a_part_of_it(agent):
    paths_learned(agent, [("abc", True)] * 5)
    agent.undo(agent.refine_runs()[0].run_id)
    assert (agent.skills(), agent.pending()) == ([], [])
    assert paths_learned(agent, [("abc", True)] * 6 + [("xyz", True)] * 5) == ["x y z"]
    agent.reject(agent.pending()[0].plan_id)
    agent.record("more", talk("More", *"xyz"), success=True)
    assert (learn(agent).waiting, standing(agent)) == (0, {"z": "shadow"})
    assert agent.activate_skill("z", by="ana").done[0].approver == "ana"


def test_without_require_shadow_a_skill_is_active_at_once(make_agent):
    agent = make_agent(memory_consolidation={"require_shadow": False})
    record_refunds(agent)
    assert (learn(agent).waiting, standing(agent)) == (0, {"issue-refund": "active"})


def test_a_shadow_skill_is_observed(shop):
    record_refunds(shop, 2, start=5)
    shop.record("other", talk("A refund, please", "track_parcel"))
    assert [str(record.followed_in_shadow) for record in shop.skill_records().values()] == ["2 of 3"]


def test_turns_teach_a_skill_that_later_turns_are_shown(make_agent):
    turn = [Call("find_order", {"order_id": "W1"}), Call("issue_refund", {"payment_id": "p", "amount": 1}), "Done."]
    model = ScriptedModel(*turn * 6)
    agent = make_agent(tools=TOOLS, model=model, memory_consolidation={"holdout_share": 0})
    for number in range(5):
        agent.run(f"Please refund order {number}.")
    learn(agent)
    approve_all(agent)
    learn(agent)
    agent.run("A refund, please.", conversation_id="later")
    (skill,) = agent.skills()
    assert [skill.steps[1] in request.instructions + request.prompt for request in model.requests[-4:-2]] == [
        False,
        True,
    ]
    assert str(agent.skill_records()[skill.id].succeeded_with) == "1 of 1"


def test_the_holdout_is_stable_and_a_matched_skill_stays_in_its_conversation(shop):
    approve_all(shop)
    shown = [bool(shop.match_skills("A refund, please", "ana", f"t{n}")) for n in range(80)]
    assert 3 <= shown.count(False) <= 15
    assert [bool(shop.match_skills("Yes, go ahead", "ana", f"t{n}")) for n in range(80)] == shown
    assert shop.match_skills("Yes, go ahead", "ana", "new") == []


@pytest.mark.parametrize(("helps", "count", "expected"), [(False, 60, ["holdout"]), (True, 60, []), (False, 30, [])])
def test_a_harmful_skill_gets_the_holdout_flag(shop, helps, count, expected):
    shop.configure(memory_consolidation={"holdout_share": 0.5})
    approve_all(shop)
    for number in range(count):
        shown = bool(shop.match_skills("A refund, please", "ana", f"t{number}"))
        shop.record(f"t{number}", refund(number), "ana", shown == helps or number % 2 == 0)
    learn(shop)
    assert flags(shop) == expected


def test_an_ignored_skill_gets_the_deviation_flag_once(shop):
    approve_all(shop)
    for number in range(5):
        assert (learn(shop).changed, flags(shop)) == (0, [])
        shop.record(f"t{number}", refund(number) if number < 2 else talk("A refund, please", "track_parcel"))
    assert "3 of its 5 uses took another path" in report(learn(shop), "skill_review").items[0]
    assert (flags(shop), shop.pending(), standing(shop)) == (["deviation"], [], {"issue-refund": "active"})
    assert "deviation" in report(learn(shop), "skill_review").items[0]
    shop.dismiss_flag(shop.flags()[0].flag_id)
    shop.record("t9", talk("A refund, please", "track_parcel"))
    assert (learn(shop).changed, flags(shop)) == (0, [])


def test_the_review_lists_a_flag_that_a_memory_raised_in_the_same_cycle(shop):
    def plan(view, settings, now):
        flag = Note("flag-1", view.memory_id, "Private", now, form="flag", about=skill.id, data={"reason": "stale"})
        return [Change("flag", "stale", (add(flag),))] if view.memory_id == "user-0" else []

    (skill,) = shop.skills()
    run = shop.add_job(Job("flagging", plan)).refine(dry_run=True, jobs=["flagging", "skill_review"])
    assert report(run, "skill_review").items == ["skill issue-refund has the open flag flag-1: stale"]


@pytest.mark.parametrize("active", [True, False])
def test_a_skill_is_deprecated_only_when_the_host_drops_its_tool(shop, make_agent, active):
    if active:
        approve_all(shop)
    assert learn(make_agent()).changed == 0
    run = learn(make_agent(tools=[find_order]))
    assert report(run, "skill_staleness").changes == {"deprecate_skill": 1}
    assert (standing(shop), shop.pending(), shop.match_skills("A refund")) == ({"issue-refund": "deprecated"}, [], [])
    with pytest.raises(InputError, match="needs issue_refund"):
        shop.activate_skill("issue-refund")
    learn(make_agent(tools=TOOLS))
    approve_all(shop)
    assert standing(shop) == {"issue-refund": "active"}


def test_an_undone_deprecation_stays_undone(shop):
    approve_all(shop)
    shop.register_tools([])
    shop.undo(learn(shop).run_id)
    assert (learn(shop).changed, standing(shop)) == (0, {"issue-refund": "active"})


def test_a_workflow_with_an_unknown_tool_is_no_skill(make_agent):
    agent = make_agent(tools=[find_order])
    record_refunds(agent)
    assert learn(agent).changed == 0


def test_a_skill_goes_with_the_last_of_its_runs(agent, db):
    for number in range(5):
        agent.record(f"c{number}", talk(f"Order insulin {number}", "find", "pay"), "ana", True)
    learn(agent)
    agent.erase("ana", conversation_id="c0")
    assert len(agent.skill_evidence("pay")) == 4 and "insulin" in agent.skill("pay").when
    agent.erase("ana")
    assert (agent.skills(), agent.pending()) == ([], [])
    assert b"insulin" not in file_bytes(db)


@pytest.mark.parametrize("last", ["issue_refund", "mcp__Shop.v2/getOrder", "404", "no", "退款", "very_long_" * 12])
def test_export_gives_valid_skill_folders(agent, tmp_path, last):
    paths_learned(agent, [(["a", last], True), (["b", last], True), (["c", last], True)] * 5)
    files = agent.export_skills(tmp_path / "skills")
    assert len(set(files)) == 3 and agent.export_skills(tmp_path / "skills") == files
    for file in files:
        _, head, body = file.read_text(encoding="utf-8").split("---\n", 2)
        front = yaml.safe_load(head)
        assert front.keys() == {"name", "description", "metadata"} and front["name"] == file.parent.name
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", front["name"]) and len(front["name"]) <= 64
        assert 0 < len(front["description"]) <= 1024 and {type(v) for v in front["metadata"].values()} == {str}
        assert f"2. Call `{last}`" in body


def test_export_leaves_someone_elses_skill_alone(shop, tmp_path):
    (tmp_path / "issue-refund").mkdir()
    (theirs := tmp_path / "issue-refund/SKILL.md").write_text("Theirs")
    with pytest.raises(InputError, match="not written by memtend"):
        shop.export_skills(tmp_path)
    assert theirs.read_text() == "Theirs"


def test_a_misspelled_skill_names_the_nearest(shop):
    with pytest.raises(NotFoundError, match="issue-refund"):
        shop.record("c", talk("Hi"), skills=["isue-refund"])


def test_the_commands(shop, db, tmp_path, capsys):
    def memtend(*words):
        assert cli(["skills", *words, "--db", str(db), "--agent-id", "test"]) == 0
        return capsys.readouterr().out

    assert "issue-refund  shadow  find_order > issue_refund" in memtend()
    assert "memory user-0, conversation c0" in memtend("show", "issue-refund")
    assert "is active" in memtend("activate", "issue-refund", "--by", "ana") and shop.pending() == []
    assert json.loads(memtend("export", str(tmp_path), "--json")) == [str(tmp_path / "issue-refund/SKILL.md")]
    assert "is deprecated" in memtend("deprecate", "issue-refund")
    assert json.loads(memtend("--status", "active", "--json")) == []


def test_a_replaced_value_reaches_a_skill(make_agent):
    agent = make_agent(tools=[{"name": "a", "description": "Opens a ticket in Zendesk."}, "b"])
    paths_learned(agent, [("ab", True)] * 5)
    agent.set_attribute("Support", "helpdesk", "Zendesk", at="2026-01-01")
    agent.set_attribute("Support", "helpdesk", "Freshdesk", at="2026-02-01")
    assert [item for item in report(learn(agent), "skill_review").items if "stale_reference" in item]
