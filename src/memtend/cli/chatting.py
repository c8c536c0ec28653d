"""The loop of `memtend chat`."""

import re
import sys
from collections.abc import Callable

import rich

from memtend.agent import MemAgent
from memtend.cli.diff import show_changes
from memtend.cli.options import Shared
from memtend.cli.output import count, progress_bar, say
from memtend.cli.report import show_run
from memtend.errors import MemtendError, ModelError
from memtend.records.plain import nearest, new_id

_COMMAND = re.compile(r"/[a-z?]*(?:\s|$)", re.IGNORECASE)  # so that "/etc/hosts is missing" is a message
_HISTORY_CONVERSATIONS = 20
_SHOWN_CHANGES = 20
_SHOWN_RUNS = 5


class Chat:
    def __init__(self, agent: MemAgent, memory_id: str, conversation_id: str | None, shared: Shared) -> None:
        self._agent, self._memory_id, self._shared = agent, memory_id, shared
        self._conversation_id = conversation_id or new_id("chat")
        self._unanswered: str | None = None
        self._failed = self._ended = False
        self._commands: dict[str, tuple[Callable[[], None], str]] = {
            "/refine": (lambda: self._refine(dry_run=False), "Run a cycle now."),
            "/refine dry": (lambda: self._refine(dry_run=True), "Show what a cycle would do."),
            "/refine runs": (self._runs, "List the latest cycles."),
            "/refine on": (lambda: self._switch(on=True), "Turn refine_cycle on."),
            "/refine off": (lambda: self._switch(on=False), "Turn refine_cycle off."),
            "/retry": (self._retry, "Send the unanswered message again."),
            "/new": (self._new, "Start a new conversation."),
            "/help": (self._help, "List these commands."),
            "/quit": (self._quit, "Leave; so do /exit and Ctrl-D."),
        }

    def converse(self) -> int:
        """From a pipe, 1 if any line failed."""
        interactive = sys.stdin.isatty() and sys.stdout.isatty()
        read = self._editor() if interactive else input
        if interactive:
            model = self._agent.settings.model or "no model, so only the commands work"
            say((f"{self._agent.agent_id} ({model})", "bold"), f"  memory {self._memory_id}. /help lists the commands.")
        while not self._ended:
            try:
                self._handle(read().strip())
            except EOFError:
                break
            except KeyboardInterrupt:
                if not interactive:
                    raise
                say(("Stopped. Ctrl-D leaves.", "dim"))
            except MemtendError as error:
                self._complain(str(error))
        return int(self._failed and not interactive)

    def _editor(self) -> Callable[[], str]:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.history import InMemoryHistory

        # The history is read from the memory. A file of its own would keep what was erased.
        latest = self._agent.conversations(self._memory_id)[-_HISTORY_CONVERSATIONS:]
        messages = (m for c in latest for m in self._agent.conversation(c.id, self._memory_id).messages)
        session: PromptSession[str] = PromptSession(
            "you> ",
            history=InMemoryHistory([message.text for message in messages if message.role == "user"]),
            completer=WordCompleter(list(self._commands), sentence=True),
            complete_while_typing=False,
            reserve_space_for_menu=0,
        )
        return session.prompt

    def _handle(self, line: str) -> None:
        if not _COMMAND.match(line):
            return self._send(line) if line else None
        words = " ".join(line.lower().split())
        words = {"/exit": "/quit", "/?": "/help", "/": "/help"}.get(words, words)
        if words in self._commands:
            return self._commands[words][0]()
        return self._complain(f"there is no such command; did you mean {nearest(words, self._commands)}?")

    def _send(self, message: str) -> None:
        if self._agent.settings.model is None:
            self._agent.record(self._conversation_id, [{"role": "user", "content": message}], self._memory_id)
            example = self._shared.command("chat --model llama3.2@http://localhost:11434/v1")
            return self._complain(f"no model is set, so your message is kept but not answered. Name one: {example}")
        self._unanswered = message
        try:
            with rich.get_console().status("Thinking"):
                answer = self._agent.run(message, self._memory_id, self._conversation_id)
        except ModelError as error:
            return self._complain(f"{error} /retry sends it again.")
        self._unanswered = None
        for line in answer.expandtabs(4).splitlines():
            say(line)
        return say()

    def _retry(self) -> None:
        return self._send(self._unanswered) if self._unanswered else say("No message is unanswered.")

    def _refine(self, *, dry_run: bool) -> None:
        with progress_bar() as progress:
            run = self._agent.refine(dry_run, progress=progress)
        # Another user's notes are not for this chat.
        changes = [change for change in self._agent.changes(run.run_id) if change.memory_id == self._memory_id]
        show_changes(changes[:_SHOWN_CHANGES])
        show_run(run)
        if min(len(changes), _SHOWN_CHANGES) < run.changed + run.waiting:
            say("To see every change: ", (self._shared.command(f"review --run {run.run_id}"), "cyan"))
        if waiting := sum(len(plan.changes) for plan in self._agent.pending()):
            say(f"{count(waiting, 'change')} to review: ", (self._shared.command("review"), "cyan"))
        self._failed |= run.status == "failed" or any(job.errors for job in run.jobs)

    def _runs(self) -> None:
        runs = self._agent.refine_runs(_SHOWN_RUNS)
        for run in runs:
            show_run(run)
        return None if runs else say("No cycle has run yet. Try /refine dry.")

    def _switch(self, *, on: bool) -> None:
        self._agent.configure(refine_cycle=on)
        if on:
            say("refine_cycle is on: cycles come from /refine or the schedule, and the prompt changes only with them.")
        else:
            say("refine_cycle is off: counters start parts of the cycle in the background.")

    def _new(self) -> None:
        self._conversation_id, self._unanswered = new_id("chat"), None
        say(f"This is a new conversation, {self._conversation_id}.")

    def _help(self) -> None:
        for command, (_, meaning) in self._commands.items():
            say((f"{command:<14}", "cyan"), meaning)

    def _quit(self) -> None:
        self._ended = True

    def _complain(self, message: str) -> None:
        self._failed = True
        for line in f"error: {message}".splitlines():
            say((line, "red"))
