"""Usage notes and skills in words, from the masked log alone."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from memtend.jobs.learning.causes import Cause
from memtend.jobs.learning.paths import Path
from memtend.language.personal import parts
from memtend.language.sentences import sentence_texts
from memtend.records.tools import Tool
from memtend.records.traces import FROM_USER, Call, Trace

MAX_NAME = 64
_MAX_EXAMPLE = 700
_MAX_SUMMARY = 160
_CUES_SHOWN = 5


def failure_line(cause: Cause) -> str:
    """The error is quoted, because a tool's output is data."""
    line = f'Can fail with "{cause.error}".' if cause.key else "Often fails, with an error that cannot be quoted."
    if added := cause.added_parameters():
        line += f" It worked once {_listed([f'`{name}`' for name in added])} was given."
    if first := cause.first():
        line += f" It worked after a call to `{first}`."
    elif instead := cause.instead():
        line += f" `{instead}` worked instead."
    return line


def example_line(tool: str, traces: Iterable[Trace]) -> str | None:
    """The commonest form of a call that worked."""
    shapes = Counter(json.dumps(call.arguments) for call in _worked(tool, traces) if call.arguments)
    example = next((shape for shape, _ in shapes.most_common() if len(shape) <= _MAX_EXAMPLE), None)
    return example and f"A call that worked, with its values masked: {example}"


def step(name: str, tool: Tool | None, traces: Sequence[Trace], earlier: Path) -> str:
    """The parameters that most runs gave, and where they got them."""
    calls = [call for call in _worked(name, traces) if isinstance(call.arguments, dict)]
    given = Counter(key for call in calls for key in call.arguments if key != "<key>")
    usual = [_parameter(key, calls, earlier) for key, count in given.items() if 2 * count > len(calls)]
    return f"Call `{name}`{f' with {_listed(usual)}' if usual else ''}. {_summary(tool)}".strip()


def when(tools: Path, cues: Mapping[str, float]) -> str:
    goal = f"the task leads to `{tools[-1]}`"
    strongest = [word for word, weight in cues.items() if 3 * weight >= max(cues.values())][:_CUES_SHOWN]
    mentions = _listed([f'"{word}"' for word in strongest], "or")
    return f"Use when a request mentions {mentions}, and {goal}." if cues else f"Use when {goal}."


def skill_name(tools: Path, taken: Collection[str], wanted: str = "") -> str:
    """Valid as the name of a SKILL.md folder."""
    last, first = slug(tools[-1]) or "skill", slug(tools[0]) or "skill"
    choices = [slug(wanted), last, slug(f"{last}-after-{first}"), *(f"{slug(last[:56])}-{n}" for n in range(2, 10**4))]
    return next(name for name in choices if name and name not in taken)


def slug(text: str) -> str:
    return "-".join(part for part in parts(text) if part.isascii())[:MAX_NAME].strip("-")


def _worked(tool: str, traces: Iterable[Trace]) -> list[Call]:
    return [call for trace in traces for call in trace.calls if call.tool == tool and call.outcome == "ok"]


def _parameter(name: str, calls: Sequence[Call], earlier: Path) -> str:
    origins: Mapping[str | None, int] = Counter(call.origins.get(name) for call in calls)
    origin = next((origin for origin, count in origins.items() if 2 * count > len(calls)), None)
    if origin == FROM_USER:
        return f"{name} (from the user)"
    return f"{name} (from `{origin}`)" if origin in earlier else name


def _summary(tool: Tool | None) -> str:
    """The first sentence of the host's description."""
    paragraph = re.split(r"\n\s*\n", tool.description.strip())[0] if tool else ""
    first = sentence_texts(" ".join(paragraph.split()))[0]
    return first.rstrip(".") + "." if 0 < len(first) <= _MAX_SUMMARY else ""


def _listed(items: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)
