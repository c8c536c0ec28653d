"""Importing conversations and other systems' exports."""

import json

import pytest
from helpers import found, live, statuses

from memtend import InputError

TALK = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Find my parcel."}, {"type": "image_url", "image_url": {}}]},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "1", "function": {"name": "track", "arguments": "{"}}],
    },
    {"role": "tool", "tool_call_id": "1", "content": "In Oslo."},
]


@pytest.fixture
def load(agent, tmp_path):
    def run(value, name="file.json", **options):
        lines = value if name.endswith(".jsonl") else [value]
        text = value if name.endswith(".csv") else "\n".join(json.dumps(line) for line in lines)
        (tmp_path / name).write_text(text)
        return agent.import_files(tmp_path / name, **options)

    return run


def said(agent, conversation_id, memory_id=None):
    return [(m.role, m.text) for m in agent.conversation(conversation_id, memory_id).messages]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("c1.json", TALK),
        ("c1.jsonl", TALK),
        ("c1.json", {"model": "any", "messages": TALK}),
        ("all.jsonl", [{"id": "c1", "messages": TALK}, {"messages": TALK[:2]}]),
        ("all.json", {"conversations": [{"conversation_id": "c1", "messages": TALK}]}),
    ],
)
def test_a_message_file_in_any_layout_is_imported_once(agent, load, name, value):
    assert load(value, name).messages >= 4
    expected = [("system", "Be brief."), ("user", "Find my parcel."), ("assistant", ""), ("tool", "In Oslo.")]
    assert (said(agent, "c1"), agent.notes()) == (expected, [])
    assert agent.conversation("c1").messages[1].at is None
    again = load(value, name)
    assert (again.conversations, again.messages) == (0, 0)


def test_a_spreadsheet_of_messages_keeps_users_and_conversations_apart(agent, load):
    load("Role;Content;Session ID;User ID;Date\nUser;Hi;s1;ida;1 March 2026\nUser;Ho;s1;kai;2 March 2026\n", "log.csv")
    assert (said(agent, "s1", "ida"), said(agent, "s1", "kai")) == ([("user", "Hi")], [("user", "Ho")])
    assert agent.conversation("s1", "kai").messages[0].at.day == 2


def test_files_of_one_name_are_each_imported_once(agent, load):
    days = [[{"role": "user", "content": f"Day {n}."}, {"role": "assistant", "content": "Noted."}] for n in range(3)]
    assert [load(day, "chat.json").messages for day in days * 2] == [2, 2, 2, 0, 0, 0]


def test_a_bad_message_names_its_place_and_nothing_is_stored(agent, load):
    with pytest.raises(InputError, match=r"line 2: message 1: unknown role 'usr'; did you mean 'user'"):
        load([{"messages": TALK}, {"messages": [{"role": "usr", "content": "Hi"}]}], "all.jsonl")
    assert agent.conversations() == []


def test_an_erased_conversation_is_not_imported_again(agent, load):
    load(TALK, "c1.json")
    agent.erase(conversation_id="c1")
    assert (load(TALK, "c1.json").erased, agent.conversations()) == (1, [])


def test_conversations_survive_an_export(agent, make_agent, load, tmp_path):
    load({"messages": TALK, "success": True, "date": "2026-01-01"}, "c1.json")
    load(TALK, "c2.json")
    agent.seal("c2")
    (tmp_path / "all.jsonl").write_text("".join(agent.export()))
    twin = make_agent("twin")
    for _ in range(2):
        twin.import_files(tmp_path / "all.jsonl")
    assert [twin.conversation(name) for name in ("c1", "c2")] == [agent.conversation(name) for name in ("c1", "c2")]


def test_of_a_claude_code_transcript_only_the_persons_words_are_the_users(agent, load):
    def line(number, kind, content, **more):
        head = {"type": kind, "uuid": str(number), "sessionId": "s1", "timestamp": "2026-01-01T10:00:00.000Z"}
        return head | {"message": {"role": kind, "content": content}} | more

    use = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}}
    load(
        [
            {"type": "summary", "summary": "A title"},
            line(1, "user", "I use tabs. <system-reminder>I use spaces.</system-reminder>"),
            line(2, "user", "I live in Rome.", isMeta=True),
            line(3, "user", "<command-name>/clear</command-name>"),
            line(4, "assistant", [{"type": "thinking", "thinking": "Hm."}, use]),
            line(5, "user", [{"type": "tool_result", "tool_use_id": "t", "content": "No.", "is_error": True}]),
            line(6, "user", "I am a helper.", isSidechain=True),
        ],
        "s1.jsonl",
    )
    assert said(agent, "s1") == [("user", "I use tabs."), ("assistant", ""), ("tool", "No.")]
    _, call, result = agent.conversation("s1").messages
    assert (call.tool_calls[0].name, result.is_error) == ("Bash", True)


@pytest.mark.parametrize(
    "line",
    [
        {"type": "summary", "summary": "A title", "leafUuid": "1"},
        {"type": "file-history-snapshot", "messageId": "1", "snapshot": {}},
        {"type": "queue-operation", "operation": "enqueue", "sessionId": "s1", "content": "Fix it."},
    ],
)
def test_a_claude_code_session_without_messages_adds_nothing(agent, load, line):
    load([line], "s1.jsonl")
    assert (agent.notes(), agent.conversations()) == ([], [])


def test_half_an_emoji_does_not_cost_a_claude_code_transcript(agent, load):
    load([{"type": "user", "uuid": "1", "sessionId": "s1", "message": {"content": "Done \ud83d"}}], "s1.jsonl")
    assert said(agent, "s1") == [("user", "Done ?")]


def test_of_a_chatgpt_export_only_the_current_branch_is_read(agent, load):
    def node(parent, role, *parts, **metadata):
        message = {"author": {"role": role}, "content": {"parts": parts}, "create_time": None, "metadata": metadata}
        return {"parent": parent, "message": message}

    mapping = {
        "root": {"parent": None, "message": None},
        "hidden": node("root", "user", "Profile", is_visually_hidden_from_conversation=True),
        "old": node("hidden", "user", "I live in Rome."),
        "new": node("hidden", "user", {"content_type": "image_asset_pointer"}, "I live in Oslo."),
        "end": node("new", "assistant", "Noted."),
    }
    load([{"id": "g1", "create_time": 1767225600.5, "mapping": mapping, "current_node": "end"}])
    assert said(agent, "g1") == [("user", "I live in Oslo."), ("assistant", "Noted.")]
    assert agent.conversation("g1").messages[0].at.year == 2026
    with pytest.raises(InputError, match="is not a whole ChatGPT conversation: it lacks 'gone'"):
        load([{"id": "g2", "mapping": mapping, "current_node": "gone"}])


@pytest.mark.parametrize("encode", [lambda file: file, json.dumps], ids=["once", "twice"])
def test_a_letta_agent_file_gives_its_blocks_and_what_was_said(agent, load, encode):
    speak = {"id": "1", "function": {"name": "send_message", "arguments": '{"message": "Hello."}'}}
    messages = [
        {"role": "system", "content": [{"type": "text", "text": "Name: Ida"}]},
        {"role": "user", "content": [{"type": "text", "text": '{"type": "heartbeat"}'}]},
        {"role": "user", "content": [{"type": "text", "text": '{"type": "user_message", "message": "Hi."}'}]},
        {"role": "assistant", "content": [{"type": "text", "text": "A thought."}], "tool_calls": [speak]},
    ]
    blocks = [{"id": "b", "label": "human", "value": "Name: Ida\n\n- Keeps bees\n"}]
    load(encode({"agents": [{"name": "sam", "block_ids": ["b"], "messages": messages}], "blocks": blocks}), "sam.af")
    assert (live(agent), said(agent, "sam")) == (
        ["Name: Ida", "Keeps bees"],
        [("user", "Hi."), ("assistant", "Hello.")],
    )


def test_deleted_letta_passages_are_left_out(agent, load):
    rows = [
        {"id": f"p{n}", "text": f"Fact {n}.", "is_deleted": n == 1, "embedding": [0.1], "tags": ["a"]} for n in (0, 1)
    ]
    load(rows)
    assert [(note.id, note.metadata) for note in agent.notes()] == [("p0", {"tags": ["a"]})]


def test_a_graphs_retired_edges_are_history(agent, load):
    def edge(uuid, fact, start, end=None):
        return {"uuid": uuid, "fact": fact, "group_id": "ida", "valid_at": start, "invalid_at": end}

    items = [
        edge("a", "Ida lives in Rome.", "2025-01-01", "2026-01-01"),
        edge("b", "Ida lives in Oslo.", "2026-01-01"),
        edge("c", "Ida has a cold.", "2025-03-01", "2025-03-09"),
    ]
    report = load({"items": items, "next_cursor": "more"})
    assert statuses(agent, "ida") == {"a": "superseded", "b": "live", "c": "suppressed"}
    assert found(agent, "Where Ida lives", "ida", as_of="2025-06-01") == ["a"]
    assert "incomplete" in report.warnings[0]


def test_a_mem0_listing_keeps_users_apart_and_says_when_it_is_incomplete(agent, load):
    results = [{"id": f"m{n}", "memory": f"Fact {n}.", "user_id": f"u{n % 2}", "metadata": None} for n in range(20)]
    report = load({"count": 33, "next": "page 2", "previous": None, "results": results})
    assert (report.memories, len(agent.notes("u1"))) == (["u0", "u1"], 10)
    assert "has 33 records, and these files hold 20" in report.warnings[0]
    assert load({"count": 20, "next": None, "previous": None, "results": results}).warnings == []


OSLO, ROME = "Lives in Oslo.", "Lives in Rome."
SAVED = {"hash": "0", "created_at": "2026-01-01"}


@pytest.mark.parametrize(
    "value",
    [
        {"results": [{"id": text, "memory": text, "user_id": text[-5:], **SAVED} for text in (OSLO, ROME)]},
        {"count": 2, "next": None, "results": [{"id": t, "memory": t, "agent_id": t[-5:]} for t in (OSLO, ROME)]},
        [{"id": f"passage-{text}", "text": text, "archive_id": text[-5:]} for text in (OSLO, ROME)],
        {
            "agents": [{"name": "sam", "block_ids": [text]} for text in (OSLO, ROME)],
            "blocks": [{"id": text, "label": "human", "value": text} for text in (OSLO, ROME)],
        },
    ],
    ids=["mem0 users", "mem0 agents", "Letta archives", "Letta namesakes"],
)
def test_owners_stay_apart_unless_one_memory_is_named_and_then_the_import_warns(agent, load, value):
    report = load(value)
    assert ([live(agent, name) for name in report.memories], report.warnings) == ([[OSLO], [ROME]], [])
    assert "2 users share the memory 'team'" in load(value, memory_id="team").warnings[0]


@pytest.mark.parametrize("column", ["User", "customer_id", "Tenant ID"])
def test_a_column_that_names_several_users_is_refused(load, column):
    with pytest.raises(InputError, match=f"line 3: {column} names a second user"):
        load(f"text,{column}\n{OSLO},ida\n{ROME},kai\n", "notes.csv")


def test_several_users_inside_metadata_get_a_warning(load):
    report = load([{"text": OSLO, "metadata": {"user_id": "ida"}}, {"text": ROME, "metadata": {"user_id": "kai"}}])
    assert "2 users share the memory 'default'" in report.warnings[0]


def test_a_files_own_columns_named_form_or_data_stay_metadata(agent, load):
    load([{"text": "Ida keeps bees.", "form": "signup", "data": "x", "about": "Ida"}])
    assert agent.notes()[0].metadata == {"form": "signup", "data": "x", "about": "Ida"}


def test_an_edge_of_another_relation_is_no_successor(agent, load):
    def edge(uuid, name, start, end=None):
        return {"uuid": uuid, "name": name, "fact": uuid, "valid_at": start, "invalid_at": end}

    home, job = edge("rome", "LIVES_IN", "2024-01-01", "2025-01-01"), edge("acme", "WORKS_AT", "2025-01-01")
    club = edge("chess", "MEMBER_OF", "2024-01-01", "2025-01-01")
    load([home, job, club, edge("oslo", "LIVES_IN", "2025-01-01")])
    assert {note.id: note.replaced_by for note in agent.notes() if note.status != "live"} == {
        "rome": "oslo",
        "chess": None,
    }


def test_hosted_mem0s_replacements_and_sessions_are_read(agent, load):
    old = {"id": "a", "memory": "Lives in Rome", "created_at": "2024-01-01", "updated_at": "2025-06-01"}
    new = {"id": "b", "memory": "Lives in Oslo", "created_at": "2025-01-01", "replaced_by": None}
    results = [old | {"replaced_by": "b"}, new, {"id": "c", "memory": "Has a cat", "replaced_by": "on another page"}]
    load({"count": 3, "next": None, "results": [row | {"session_id": "s1"} for row in results]})
    assert statuses(agent, "run:s1") == {"a": "superseded", "b": "live", "c": "superseded"}
    assert [found(agent, "Lives", "run:s1", as_of=day)[0] for day in ("2024-06-01", "2025-03-01")] == ["a", "b"]


def test_lettas_reminders_are_not_the_users_words(agent, load):
    reminder = "<system-reminder>\nI live in /home/app.\n</system-reminder>"
    contents = [
        [{"type": "text", "text": reminder}, {"type": "text", "text": "I row."}],
        json.dumps({"type": "user_message", "message": f"{reminder} I bake."}),
        reminder,
    ]
    load({"agents": [{"name": "a", "messages": [{"role": "user", "content": c} for c in contents]}], "blocks": []})
    assert said(agent, "a") == [("user", "I row."), ("user", "I bake.")]


def test_what_was_typed_during_a_claude_code_turn_is_kept(agent, load):
    queued = [
        {"prompt": "I use tabs."},
        {"prompt": [{"type": "text", "text": "I use vim."}], "commandMode": "prompt", "origin": {"kind": "human"}},
        {"prompt": "The build is done.", "commandMode": "task-notification"},
        {"prompt": "I am another session.", "commandMode": "prompt", "origin": {"kind": "peer"}},
    ]
    lines = [{"type": "user", "message": {"content": "Fix it."}}]
    lines += [{"type": "attachment", "attachment": {"type": "queued_command"} | one} for one in queued]
    load([line | {"sessionId": "s", "uuid": str(n)} for n, line in enumerate(lines)], "s.jsonl")
    assert said(agent, "s") == [("user", "Fix it."), ("user", "I use tabs."), ("user", "I use vim.")]
