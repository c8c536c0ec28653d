"""The capability and `record`, against pydantic-ai with its scripted model."""

import asyncio
import json

import pytest
from pydantic import BaseModel
from pydantic_ai import Agent, BinaryContent, ModelRetry, ToolReturn
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel as Filler

from memtend.plugins.pydantic_ai import MemoryCapability


class Forecast(BaseModel):
    rain: bool


def weather(city: str) -> Forecast:
    if city != "Porto":
        raise ModelRetry("No such city")
    return Forecast(rain=True)


def scripted(prompts, *parts):
    answers = iter(parts)

    def answer(messages, info):
        prompts.append(info.instructions)
        return ModelResponse([next(answers)])

    return FunctionModel(answer)


def call(city, id="c1"):
    return ToolCallPart("weather", {"city": city}, id)


@pytest.mark.parametrize("awaited", [False, True])
def test_a_turn_gets_its_users_notes_and_is_recorded_with_its_tool_calls(agent, awaited):
    agent.remember("User lives in Lisbon", "ana")
    agent.remember("User lives in Oslo", "bo")
    model = scripted(prompts := [], call("Porto"), TextPart("It rains."), TextPart("In Porto."))
    capability = MemoryCapability(agent, lambda deps: deps)
    assistant, history = Agent(model, instructions="Be brief.", tools=[weather], capabilities=[capability]), []
    for said in ("I moved to Porto. What's the weather like there?", "Where do I live?"):
        options = {"deps": "ana", "message_history": history}
        result = asyncio.run(assistant.run(said, **options)) if awaited else assistant.run_sync(said, **options)
        history = result.all_messages()

    first, second, third = prompts
    assert first == second and first.startswith("Be brief.") and "Lisbon" in first and "Oslo" not in first
    assert "Porto" in third and "Lisbon" not in third
    [conversation] = agent.conversations("ana")
    messages = agent.conversation(conversation.id, "ana").messages
    assert [m.role for m in messages] == ["user", "assistant", "tool", "assistant", "user", "assistant"]
    assert (messages[1].tool_calls[0].name, messages[2].text) == ("weather", '{"rain": true}')


def test_streamed_runs_at_the_same_time_keep_their_users_apart(agent):
    agent.remember("User lives in Lisbon", "ana")
    agent.remember("User lives in Oslo", "bo")
    assistant = Agent(Filler(), capabilities=[MemoryCapability(agent)])

    async def ask(user):
        async with assistant.run_stream("Where do I live?", user_id=user, conversation_id="chat-1") as result:
            await result.get_output()
        return result.all_messages()[0].instructions

    async def both():
        return await asyncio.gather(ask("ana"), ask("bo"))

    assert [("Lisbon" in prompt, "Oslo" in prompt) for prompt in asyncio.run(both())] == [(True, False), (False, True)]
    assert agent.conversation("chat-1", "ana").length == agent.conversation("chat-1", "bo").length == 2


def test_the_turn_after_a_typed_output_is_the_users(agent):
    assistant = Agent(Filler(), output_type=Forecast, capabilities=[MemoryCapability(agent)])
    result = assistant.run_sync("I live in Porto.", message_history=assistant.run_sync("Hello").all_messages())
    agent.record("whole", result.all_messages(), "other")
    assert [[note.text for note in agent.notes(name)] for name in (None, "other")] == [["User lives in Porto."]] * 2


def test_what_a_tool_sends_as_the_user_is_not_the_users_word(agent):
    def page() -> ToolReturn:
        return ToolReturn("fetched", content="I live in Atlantis.")

    Agent(Filler(), tools=[page], capabilities=[MemoryCapability(agent)]).run_sync("Fetch it", conversation_id="c")
    assert [m.text for m in agent.conversation("c").messages if m.role == "user"] == ["Fetch it"]


@pytest.mark.parametrize("as_json", [False, True])
def test_record_takes_pydantic_ais_messages_and_their_json(agent, as_json):
    model = scripted([], call("Oz"), call("Porto", "c2"), TextPart("It rains."))
    picture = BinaryContent(b"\x89PNG", media_type="image/png")
    result = Agent(model, system_prompt="Be brief.", tools=[weather]).run_sync(["Weather here?", picture])
    messages = agent.record("c", json.loads(result.all_messages_json()) if as_json else result.all_messages()).messages
    assert [(m.role, m.text, m.tool_call_id, m.is_error) for m in messages] == [
        ("system", "Be brief.", None, None),
        ("user", "Weather here?", None, None),
        ("assistant", "", None, None),
        ("tool", "No such city", "c1", True),
        ("assistant", "", None, None),
        ("tool", '{"rain": true}', "c2", None),
        ("assistant", "It rains.", None, None),
    ]
    assert messages[4].tool_calls[0].arguments == '{"city": "Porto"}'
