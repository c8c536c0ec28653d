"""The background model behind its cache, its budgets and its backoff."""

import json
from datetime import datetime, timedelta
from functools import cache

from pydantic import BaseModel

from memtend.context import Context
from memtend.drafts.allowance import Allowance
from memtend.errors import ModelError
from memtend.language import secrets
from memtend.models.background import Background
from memtend.models.providers import TOO_LONG
from memtend.models.tasks import Reply, T, Task, estimate_tokens
from memtend.records.index import digest
from memtend.records.run import JobError
from memtend.records.settings import Consolidation
from memtend.records.snapshot import Snapshot
from memtend.store.replies import CachedReply, ReplyCache, Usage, UsageBook

_SHORTEST_ANSWER = 50  # tokens
_TOO_LONG_DAYS = 7


@cache
def _schema(answer: type[BaseModel]) -> str:
    return json.dumps(answer.model_json_schema())


class Asking:
    def __init__(
        self, context: Context, memory_id: str, memory: Snapshot, settings: Consolidation, *, dry_run: bool
    ) -> None:
        self._context, self._memory_id, self._settings, self._dry_run = context, memory_id, settings, dry_run
        self._cache = ReplyCache(context.store.db, memory.key, memory.epoch)

    def ask(self, task: Task[T], prompt: str, allowance: Allowance) -> T | None:
        models = self._context.models
        model = (task.strong and models.strong) or models.background
        if model is None:
            raise ModelError("no background model is set")
        prompt = secrets.masked(prompt, numbered=True)
        question = digest(model.name, task.name, task.instructions, _schema(task.answer), prompt)
        cached = self._cache.read(question)
        if cached and cached.answer and not cached.previewed:
            return task.answer.model_validate_json(cached.answer)
        if cached and self._is_set_aside(cached):
            if cached.previewed:  # as below
                allowance.charge(0, 0)
                self._cache.write(question, cached._replace(previewed=self._dry_run))
            self._report(allowance, task, TOO_LONG)
            return None
        if not allowance.model_calls:
            _say_once(allowance, "this job has used its model calls for the cycle")
            return None
        sent = estimate_tokens(task.instructions, _schema(task.answer), prompt)
        if cached and cached.answer:
            # An answer that only a dry run has used is charged again, so the real run stops where the preview did.
            allowance.charge(cached.tokens, sent)
            self._cache.write(question, cached._replace(previewed=self._dry_run))
            return task.answer.model_validate_json(cached.answer)
        if (reply := self._call(model, task, prompt, sent, allowance)) is None:
            return None
        if reply.answer is not None:
            allowance.spending.failures_in_a_row = 0
            self._cache.write(question, CachedReply(reply.answer.model_dump_json(), self._dry_run, reply.tokens))
            return reply.answer
        self._report(allowance, task, reply.error)
        if reply.error == TOO_LONG:  # the model is well, and is not asked this again for a while
            self._cache.write(question, CachedReply("", self._dry_run, self._context.now().toordinal()))
            return None
        # A few questions that the model can never answer must not stop every cycle at the same place.
        allowance.spending.failures_in_a_row += not (cached and reply.answered)
        if reply.answered:
            self._cache.write(question, CachedReply("", False))
        return None

    def _is_set_aside(self, cached: CachedReply) -> bool:
        """For a prompt that was too long, the day stands in the place of the tokens. A context can be enlarged."""
        return not cached.answer and 0 <= self._context.now().toordinal() - cached.tokens < _TOO_LONG_DAYS

    def _report(self, allowance: Allowance, task: Task[T], error: str | None) -> None:
        allowance.report.errors.append(JobError(self._memory_id, f"ModelError: {task.name}: {error}"))

    def _call(self, model: Background, task: Task[T], prompt: str, sent: int, allowance: Allowance) -> Reply[T] | None:
        """None if a budget or a pause stands against it."""
        settings, spending, now = self._settings, allowance.spending, self._context.now()
        book = UsageBook(self._context.store.db, self._context.store.agent_id, now)
        if self._paused(usage := book.read(), now, allowance):
            return None
        # The true cost is known only afterwards, and a model may bill more than the estimate each time.
        expected = sent + max(_SHORTEST_ANSWER, spending.latest_excess)
        room = min(settings.max_tokens_per_cycle - spending.charged, settings.max_tokens_per_day - usage.tokens)
        if expected > settings.max_tokens_per_cycle - spending.charged:
            _say_once(
                allowance, f"the cycle's budget is spent (max_tokens_per_cycle = {settings.max_tokens_per_cycle})"
            )
            return None
        if not book.reserve(expected, calls := settings.max_model_calls_per_day, tokens := settings.max_tokens_per_day):
            limits = f"max_model_calls_per_day = {calls}, max_tokens_per_day = {tokens}"
            _say_once(allowance, f"the day's budget is spent ({limits})")
            return None
        longest = min(settings.max_answer_tokens, room - sent)
        reply = model.ask(task, prompt, timeout=settings.model_timeout_seconds, max_tokens=longest)
        book.settle(reply.tokens - expected, failed=reply.answer is None and reply.error != TOO_LONG)
        allowance.spend(reply.tokens, sent, estimated=reply.estimated)
        return reply

    def _paused(self, usage: Usage, now: datetime, allowance: Allowance) -> bool:
        settings = self._settings
        if allowance.spending.failures_in_a_row >= settings.max_model_failures:
            _say_once(allowance, f"the background model failed {settings.max_model_failures} times in a row")
            return True
        beyond = usage.failures - settings.max_model_failures
        if not allowance.spending.backs_off or beyond < 0 or usage.failed_at is None:
            return False
        minutes = min(settings.model_backoff_minutes * 2 ** min(beyond, 20), settings.max_model_backoff_minutes)
        if not usage.failed_at <= now < (until := usage.failed_at + timedelta(minutes=minutes)):
            return False
        if not allowance.report.errors:
            pause = f"it failed {usage.failures} times in a row, and is not asked before {until:%Y-%m-%d %H:%M} UTC"
            allowance.report.errors.append(JobError(self._memory_id, f"ModelError: {pause}"))
        return True


def _say_once(allowance: Allowance, why: str) -> None:
    if (line := f"work for the background model stays due: {why}") not in allowance.report.remarks:
        allowance.report.remarks.append(line)
