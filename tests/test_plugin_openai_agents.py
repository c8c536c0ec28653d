"""The hooks and `record`, against the OpenAI Agents SDK with its scripted model."""

import asyncio

import pytest
from agents import Agent, RunConfig, Runner, SQLiteSession, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

from memtend.plugins.openai_agents import MemoryHooks

set_tracing_disabled(True)
MOVED = "I moved to Porto. What's the weather like there?"
CALL = [function_call("weather", {"city": "Porto"}, call_id="c1")]


@function_tool
def weather(city: str) -> str:
    return f"Rain in {city}"


def said(agent, memory_id=None):
    return [(message.role, message.text) for message in agent.conversation("chat-1", memory_id).messages]


async def streamed(*arguments, **options):
    async for _ in Runner.run_streamed(*arguments, **options).stream_events():
        pass


@pytest.mark.parametrize("awaited", [None, Runner.run, streamed])
def test_a_turn_gets_its_users_notes_and_is_recorded_with_its_tool_calls(agent, awaited):
    agent.remember("User lives in Lisbon", "ana")
    agent.remember("User lives in Oslo", "bo")
    model = ScriptedModel([CALL, [assistant_message("It rains.")], [assistant_message("In Porto.")]])
    assistant = Agent("Helper", instructions="Be brief.", model=model, tools=[weather])
    hooks, session = MemoryHooks(agent, "chat-1", "ana"), SQLiteSession("chat-1")
    for text in (MOVED, "Where do I live?"):
        options = {"hooks": hooks, "run_config": hooks.run_config, "session": session}
        asyncio.run(awaited(assistant, text, **options)) if awaited else Runner.run_sync(assistant, text, **options)
    session.close()

    first, second, third = (call.system_instructions for call in model.calls)
    assert first == second and first.startswith("Be brief.\n\n") and "Lisbon" in first and "Oslo" not in first
    assert "Porto" in third and "Lisbon" not in third
    assert said(agent, "ana") == [
        ("user", MOVED),
        ("assistant", ""),
        ("tool", "Rain in Porto"),
        ("assistant", "It rains."),
        ("user", "Where do I live?"),
        ("assistant", "In Porto."),
    ]


def test_the_turn_is_whole_where_the_server_keeps_the_history(agent):
    agent.remember("User lives in Lisbon")
    model, hooks = ScriptedModel([CALL, [assistant_message("It rains.")]]), MemoryHooks(agent, "chat-1")
    assistant = Agent("Helper", model=model, tools=[weather])
    Runner.run_sync(assistant, MOVED, hooks=hooks, run_config=hooks.run_config, conversation_id="conv_1")
    assert [item["type"] for item in model.last_call.input] == ["function_call_output"]
    assert "Lisbon" in model.last_call.system_instructions
    assert said(agent) == [("user", MOVED), ("assistant", ""), ("tool", "Rain in Porto"), ("assistant", "It rains.")]


@pytest.mark.parametrize("folded", [False, True])
def test_a_handoff_keeps_the_notes_and_the_turn(agent, folded):
    agent.remember("User lives in Lisbon")
    model = ScriptedModel([[function_call("transfer_to_expert", {}, call_id="h1")], [assistant_message("It rains.")]])
    hooks, assistant = MemoryHooks(agent, "chat-1"), Agent("desk", model=model, handoffs=[Agent("expert", model=model)])
    config = RunConfig(call_model_input_filter=hooks.recall, nest_handoff_history=folded)
    Runner.run_sync(assistant, MOVED, hooks=hooks, run_config=config)
    assert "Lisbon" in model.last_call.system_instructions
    assert [text for role, text in said(agent) if role != "tool" and text] == [MOVED, "It rains."]


def test_an_agent_that_is_called_as_a_tool_does_not_speak_as_the_user(agent):
    agent.remember("User lives in Lisbon")
    asks = function_call("expert", {"input": "Atlantis forecast"}, call_id="c1")
    model = ScriptedModel([[asks], [assistant_message("Wet.")], [assistant_message("It rains.")]])
    assistant = Agent("desk", model=model, tools=[Agent("expert", model=model).as_tool("expert", "Knows weather.")])
    hooks = MemoryHooks(agent, "chat-1")
    Runner.run_sync(assistant, MOVED, hooks=hooks, run_config=hooks.run_config)
    assert "Lisbon" in model.last_call.system_instructions
    assert said(agent) == [("user", MOVED), ("assistant", ""), ("tool", "Wet."), ("assistant", "It rains.")]


def test_record_takes_the_sdks_items(agent):
    model = ScriptedModel([CALL, [assistant_message("It rains.")]])
    result = Runner.run_sync(Agent("Helper", model=model, tools=[weather]), MOVED)
    hosted = [
        {"type": "reasoning", "id": "r1", "summary": []},
        {"type": "web_search_call", "id": "w1", "status": "completed", "action": {"type": "search", "query": "rain"}},
        {"type": "mcp_call", "id": "m1", "name": "radar", "arguments": "{}", "server_label": "sky", "error": "down"},
    ]
    for name, items in (("a", result.to_input_list()), ("b", [{"role": "user", "content": MOVED}, *result.new_items])):
        messages = agent.record(name, [*items, *hosted]).messages
        assert [(m.role, m.text, m.tool_call_id, [c.name for c in m.tool_calls]) for m in messages] == [
            ("user", MOVED, None, []),
            ("assistant", "", None, ["weather"]),
            ("tool", "Rain in Porto", "c1", []),
            ("assistant", "It rains.", None, []),
            ("assistant", "", None, ["web_search"]),
            ("assistant", "", None, ["radar"]),
            ("tool", "down", "m1", []),
        ]
