"""Conversations with tool calls, in a shop's support desk."""

import json

LEARNING = ["toolbox", "skill_staleness", "promotion", "skill_review"]
REQUESTS = [
    "I want a refund for order {}.",
    "Please refund my order {}, it arrived broken.",
    "Can I get a refund on {}?",
]


def find_order(order_id: str) -> dict:
    """Look up an order. Returns its payment."""


def issue_refund(payment_id: str, amount: float, reason: str = "") -> str:
    """Pay the money back."""


def track_parcel(order_id: str) -> str:
    """Say where a parcel is."""


TOOLS = [find_order, issue_refund, track_parcel]


def in_the_foreground(make_agent):
    """Agents that neither capture facts nor start a job by themselves."""

    def make(*args, memory_consolidation=(), **options):
        tuning = {"capture": False, **dict(memory_consolidation)}
        return make_agent(*args, refine_cycle=True, memory_consolidation=tuning, **options)

    return make


def talk(request, *calls):
    """Each call is a tool's name, or (name, arguments, result)."""
    messages = [{"role": "user", "content": request}]
    for number, call in enumerate(calls):
        name, arguments, result = (call, {}, "done") if isinstance(call, str) else call
        made = {"id": f"call-{number}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [made]})
        messages.append({"role": "tool", "tool_call_id": made["id"], "content": result})
    return [*messages, {"role": "assistant", "content": "That is all."}]


def refund(number, result="refunded"):
    order, payment = f"W{9000 + number}", f"card_{7700 + number}"
    return talk(
        REQUESTS[number % 3].format(order),
        ("find_order", {"order_id": order}, json.dumps({"payment_id": payment})),
        ("issue_refund", {"payment_id": payment, "amount": 12.5}, result),
    )


def record_refunds(agent, count=5, result="refunded", success=True, start=0):
    for number in range(start, start + count):
        agent.record(f"c{number}", refund(number, result), f"user-{number}", success)


def learn(agent, **options):
    return agent.refine(jobs=LEARNING, **options)


def learned(agent):
    """Everything that belongs to the agent and not to a user, as one text."""
    parts = [*agent.skills(), *agent.tools(), *agent.pending(), *agent.refine_runs()]
    return json.dumps([part.to_dict() for part in parts], ensure_ascii=False)
