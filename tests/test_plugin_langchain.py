"""The middleware and `record`, against LangChain and LangGraph with their scripted model."""

import asyncio
import json

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, PIIMiddleware, SummarizationMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, messages_to_dict
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from memtend import InputError
from memtend.plugins.langchain import MemoryMiddleware

THREAD = {"configurable": {"thread_id": "chat-1"}}
MOVED = {"messages": [{"role": "user", "content": "I moved to Porto. What's the weather like there?"}]}


class Scripted(GenericFakeChatModel):
    prompts: list

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *arguments, **options):
        self.prompts.append(messages[0].text if messages[0].type == "system" else None)
        return super()._generate(messages, *arguments, **options)


def scripted(*answers):
    return Scripted(messages=iter(answers), prompts=[])


def weather(city: str) -> str:
    """Today's weather."""
    return f"Rain in {city}"


def call(id="c1"):
    return AIMessage("", tool_calls=[{"id": id, "name": "weather", "args": {"city": "Porto"}}])


def roles(agent, memory_id=None):
    return [message.role for message in agent.conversation("chat-1", memory_id).messages]


@pytest.mark.parametrize("awaited", [False, True])
def test_a_turn_gets_its_users_notes_and_is_recorded_with_its_tool_calls(agent, awaited):
    agent.remember("User lives in Lisbon", "ana")
    agent.remember("User lives in Oslo", "bo")
    model, saver = scripted(call(), "It rains.", "In Porto."), InMemorySaver()
    middleware = [MemoryMiddleware(agent, lambda context: context["user"])]
    graph = create_agent(model, [weather], system_prompt="Be brief.", middleware=middleware, checkpointer=saver)
    for given in (MOVED, {"messages": [("user", "Where do I live?")]}):
        options = {"config": THREAD, "context": {"user": "ana"}}
        result = asyncio.run(graph.ainvoke(given, **options)) if awaited else graph.invoke(given, **options)

    first, second, third = model.prompts
    assert first == second and first.startswith("Be brief.\n\n") and "Lisbon" in first and "Oslo" not in first
    assert "Porto" in third and "Lisbon" not in third
    assert roles(agent, "ana") == ["user", "assistant", "tool", "assistant", "user", "assistant"]
    _, asked, answered, *_ = agent.conversation("chat-1", "ana").messages
    assert [(c.id, c.name, c.arguments) for c in asked.tool_calls] == [("c1", "weather", '{"city": "Porto"}')]
    assert (answered.tool_call_id, answered.text) == ("c1", "Rain in Porto")
    assert list(result) == ["messages"] and "Lisbon" not in repr(list(saver.list(None)))


def test_with_no_thread_a_history_that_is_passed_on_is_one_conversation(agent):
    graph = create_agent(scripted("Noted.", "Bye."), middleware=[MemoryMiddleware(agent)])
    graph.invoke({"messages": [*graph.invoke(MOVED)["messages"], ("user", "Thanks")]})
    assert [conversation.length for conversation in agent.conversations()] == [4]


def test_an_old_history_does_not_come_back_as_news(agent):
    agent.remember("User lives in Porto")
    history = [("user", "I live in Lisbon."), ("ai", "Noted."), ("user", "Hello")]
    graph = create_agent(scripted("Hi."), middleware=[MemoryMiddleware(agent)])
    list(graph.stream({"messages": history}, THREAD, stream_mode="messages"))
    assert roles(agent) == ["user", "assistant"]
    assert [note.text for note in agent.notes(status="live")] == ["User lives in Porto"]


def test_a_resumed_run_recalls_again_and_is_recorded_once(agent):
    agent.remember("User likes rainy weather")
    model, middleware = (
        scripted(call(), "It rains."),
        [MemoryMiddleware(agent), HumanInTheLoopMiddleware({"weather": True})],
    )
    graph = create_agent(model, [weather], middleware=middleware, checkpointer=InMemorySaver())
    graph.invoke(MOVED, THREAD)
    graph.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert ["rainy" in prompt for prompt in model.prompts] == [True, True]
    assert roles(agent) == ["user", "assistant", "tool", "assistant"]


def test_what_other_middleware_redacts_or_writes_is_not_recorded_as_the_users(agent):
    summary = SummarizationMiddleware(
        scripted(*["I live in Atlantis."] * 3), trigger=("messages", 4), keep=("messages", 2)
    )
    middleware = [MemoryMiddleware(agent), PIIMiddleware("email"), summary]
    graph = create_agent(scripted(call(), call("c2"), "Done."), [weather], middleware=middleware)
    result = graph.invoke({"messages": [("user", "Mail the weather to ana@example.com")]}, THREAD)
    assert "Atlantis" in result["messages"][0].text
    said = [message.text for message in agent.conversation("chat-1").messages if message.role == "user"]
    assert said == ["Mail the weather to [REDACTED_EMAIL]"]


def test_a_user_with_no_id_gets_nobodys_memory(agent):
    graph = create_agent(scripted("Hi."), middleware=[MemoryMiddleware(agent, lambda context: None)])
    with pytest.raises(InputError, match="returned None"):
        graph.invoke(MOVED)


def test_a_turn_that_cannot_be_recorded_keeps_its_answer(agent, caplog):
    agent.record("chat-1", MOVED["messages"])
    agent.seal("chat-1")
    result = create_agent(scripted("Hi."), middleware=[MemoryMiddleware(agent)]).invoke(MOVED, THREAD)
    assert result["messages"][-1].text == "Hi." and "is sealed" in caplog.text


def test_a_graph_of_ones_own(agent):
    agent.remember("User lives in Lisbon")
    memory, model = MemoryMiddleware(agent), scripted("Noted.")

    def answer(state, runtime):
        return {"messages": model.invoke([SystemMessage(memory.recall(state, runtime)), *state["messages"]])}

    graph = StateGraph(MessagesState).add_sequence([answer, memory.record]).add_edge(START, "answer").compile()
    asyncio.run(graph.ainvoke(MOVED, THREAD))
    assert "Lisbon" in model.prompts[0] and roles(agent) == ["user", "assistant"]


@pytest.mark.parametrize("spelled", [list, messages_to_dict, dumpd, lambda all: [m.model_dump() for m in all]])
def test_record_takes_langchains_messages_and_their_json(agent, spelled):
    blocks = [{"type": "text", "text": "Looking."}, {"type": "tool_use", "id": "c1", "name": "weather", "input": {}}]
    broken = [{"id": "c2", "name": "weather", "args": "{city", "error": "bad JSON"}]
    messages = [
        HumanMessage([{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {"url": "data:,"}}]),
        AIMessage(blocks, tool_calls=call().tool_calls, invalid_tool_calls=broken),
        ToolMessage("No such city", tool_call_id="c1", name="weather", status="error"),
    ]
    said, asked, answered = agent.record("chat-1", spelled(messages)).messages
    assert (said.role, said.text, asked.text) == ("user", "Hi", "Looking.")
    assert [(c.id, c.arguments) for c in asked.tool_calls] == [("c1", json.dumps({"city": "Porto"})), ("c2", "{city")]
    assert (answered.role, answered.name, answered.tool_call_id, answered.is_error) == ("tool", "weather", "c1", True)
