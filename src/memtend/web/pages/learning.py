"""What the agent itself has learned: skills, tool revisions and its persona."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from memtend.records.browsing import Which
from memtend.records.change import Change
from memtend.records.note import AGENT_MEMORY
from memtend.web.cards import cards
from memtend.web.pages.memory import chosen_memory
from memtend.web.pages.review import tell
from memtend.web.rendering import link
from memtend.web.visit import Field, Here, Reviewer

router = APIRouter()


@router.get("/memory/skills")
def skills(here: Here, memory: str = "") -> Response:
    return here.page(
        "skills.html", **chosen_memory(here, memory), skills=here.agent.skills(None), waiting=_waiting(here)
    )


@router.post("/memory/skills/{verb}")
def set_skill(here: Here, by: Reviewer, verb: Literal["activate", "deprecate"], id: Field) -> Response:
    outcome = (here.agent.activate_skill if verb == "activate" else here.agent.deprecate_skill)(id, by)
    return tell(here, "apply", [outcome])


@router.get("/memory/tools")
def tools(here: Here, memory: str = "") -> Response:
    return here.page(
        "tools.html",
        **chosen_memory(here, memory),
        tools={tool.name: tool for tool in here.agent.tools()},
        usage={use.tool: use for use in here.agent.tool_usage()},
        revisions=here.agent.tool_revisions(),
        waiting=_waiting(here),
    )


@router.get("/memory/persona")
def persona(here: Here, memory: str = "") -> Response:
    agent, heading = here.agent, chosen_memory(here, memory)
    memory = heading["memory"]
    proposals = (Which(("waiting",), memory_id=owner, job="persona_learning") for owner in (AGENT_MEMORY, memory))
    return here.page(
        "persona.html",
        **heading,
        persona=agent.persona,
        learned=[*filter(None, (agent.learned_goal(), agent.learned_goal(memory))), *agent.rules(memory)],
        cards=cards(agent, [change for which in proposals for change in agent.browse.changes(which).items]),
        prefix=agent.prompt_prefix(memory),
    )


@router.get("/memory/trace")
def trace(here: Here, ref: str, message: int | None = None) -> Response:
    """A skill or a revision cites its evidence by reference. This leads to the conversation behind one."""
    memory_id, conversation_id = here.agent.trace_source(ref)
    address = link("/memory/conversation", memory=memory_id, id=conversation_id, message=message)
    return RedirectResponse(f"{address}#cited", 303)


def _waiting(here: Here) -> dict[str, Change]:
    """The changes that wait on the agent's own records, by the record's id."""
    return {change.targets[0]: change for plan in here.agent.pending(AGENT_MEMORY) for change in plan.changes}
