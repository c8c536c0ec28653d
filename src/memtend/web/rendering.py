"""The templates and their filters. Everything is escaped, and nothing is ever marked safe."""

from datetime import datetime
from pathlib import Path
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memtend.language.secrets import masked_data
from memtend.records.description import in_words
from memtend.records.note import AGENT_MEMORY, Note
from memtend.web import words

TO_TOAST = {"HX-Retarget": "#toast", "HX-Reswap": "innerHTML", "HX-Reselect": ".toast"}


def link(path: str, /, **query: object) -> str:
    """Ids and names may hold any character, so they travel in the query and never in the path."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def record_link(record: Note) -> str:
    return link("/memory/entity" if record.form == "entity" else "/memory/note", memory=record.memory_id, id=record.id)


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def minute(moment: datetime) -> str:
    return f"{day(moment)}, {moment:%H:%M} UTC"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"link": link, "record_link": record_link, "AGENT_MEMORY": AGENT_MEMORY}
_templates.filters |= {"day": day, "minute": minute, "count": count, "number": "{:,}".format}
_templates.filters |= {
    "counted": words.counted,
    "in_words": in_words,
    "label": words.label,
    "reason": words.reason,
    "sentence": words.sentence,
    "memory_name": words.memory_name,
    "lines": words.lines,
}


def render(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    shown = dict(zip(values, masked_data(list(values.values())), strict=True))
    return HTMLResponse(_templates.get_template(template).render(shown), status)


def refusal(request: Request, status: int, message: str, alert: str = "") -> HTMLResponse:
    """A toast if htmx asked, whatever it was going to replace, and otherwise a page."""
    if "hx-request" not in request.headers:
        return render("refusal.html", status, status=status, message=message, alert=alert)
    response = render("parts/toast.html", status, message=f"{alert} {message}".strip(), problem=True, undo=())
    response.headers.update(TO_TOAST)
    return response
