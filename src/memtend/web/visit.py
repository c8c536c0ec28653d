"""One request to the desk: the agent behind it, and the two kinds of answer."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Form, Query, Request
from fastapi.responses import HTMLResponse

from memtend.agent import MemAgent
from memtend.records.entry import check_name
from memtend.records.note import AGENT_MEMORY, DEFAULT_MEMORY
from memtend.web.news import cycles_now
from memtend.web.picking import MOST_LISTED, UnknownMemory, suggestions
from memtend.web.rendering import TO_TOAST, link, render
from memtend.web.running import Runner


@dataclass(frozen=True)
class Desk:
    agent: MemAgent
    runner: Runner
    page_key: str
    reviewer: str


class Visit:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._desk: Desk = request.app.state.desk
        self.agent: MemAgent = self._desk.agent
        self.runner = self._desk.runner
        # Before the page reads anything, so that a cycle which ends meanwhile is still news to it.
        self.cycles_seen = cycles_now(self.agent) if request.method == "GET" else {}

    @cached_property
    def memories(self) -> list[str]:
        return self.agent.memories()

    def page(self, template: str, /, **values: object) -> HTMLResponse:
        """On any page, a misspelled memory is an error and not an empty list."""
        name = self._request.query_params.get("memory", "")
        if name not in ("", DEFAULT_MEMORY, AGENT_MEMORY) and name not in self.memories:
            raise UnknownMemory(name)
        # With one memory there is nothing to choose, and a filter would only hide the agent's own records.
        return self._framed(template, 200, name if name in self.memories and len(self.memories) > 1 else "", values)

    def near_misses(self, typed: str) -> HTMLResponse:
        near = [(name, self._vary(memory=name)) for name in suggestions(typed, self.memories)]
        return self._framed("unknown_memory.html", 404, "", {"typed": typed, "near": near})

    def _framed(self, template: str, status: int, kept: str, values: Mapping[str, object]) -> HTMLResponse:
        """`kept` is the chosen memory, which the sidebar takes along to the other sections."""
        frame = {"desk": self._desk, "to_review": self.agent.browse.review_counts(), "vary": self._vary, "kept": kept}
        frame |= {"memories": sorted(self.memories)[:MOST_LISTED], "memory_count": len(self.memories)}
        frame |= {"cycles_seen": self.cycles_seen}
        return render(template, status, **frame, asked=dict(self._request.query_params), **values)

    def done(
        self,
        message: str,
        *,
        undo: Sequence[str] = (),
        undo_at: str = "/undo",
        go: str | None = None,
        problem: bool = False,
    ) -> HTMLResponse:
        """A toast, after which the page is drawn again, or `go` is."""
        response = render("parts/toast.html", message=message, undo=undo, undo_at=undo_at, problem=problem)
        response.headers.update(TO_TOAST | {"HX-Trigger": json.dumps({"refresh": {"url": go}})})
        return response

    def _vary(self, **changed: object) -> str:
        """This page's address with other query values. Any other filter starts again at the first page."""
        return link(self._request.url.path, **{**self._request.query_params, "page": None, **changed})


def _signature(by: Annotated[str, Form()] = "") -> str:
    return check_name("your name", by.strip())


Here = Annotated[Visit, Depends()]
Reviewer = Annotated[str, Depends(_signature)]
PageNumber = Annotated[int, Query(ge=1, le=10**9)]
Field = Annotated[str, Form()]
