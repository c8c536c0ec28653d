"""One request to the desk: the agent behind it, and the two kinds of answer."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Form, Query, Request
from fastapi.responses import HTMLResponse

from memtend.agent import MemAgent
from memtend.records.entry import check_name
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
        self.agent, self.runner = self._desk.agent, self._desk.runner

    def page(self, template: str, /, **values: object) -> HTMLResponse:
        return render(template, desk=self._desk, to_review=self.agent.browse.review_counts(), vary=self._vary, **values)

    def done(
        self, message: str, *, undo: Sequence[str] = (), go: str | None = None, problem: bool = False
    ) -> HTMLResponse:
        """A toast, after which the page is drawn again, or `go` is."""
        response = render("parts/toast.html", message=message, undo=undo, problem=problem)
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
