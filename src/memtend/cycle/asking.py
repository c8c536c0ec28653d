"""The background model behind its cache and its budgets."""

from memtend.cycle.allowance import Allowance
from memtend.cycle.context import Context
from memtend.errors import ModelError
from memtend.language.tasks import T, Task
from memtend.records.index import digest
from memtend.records.run import JobError
from memtend.records.settings import Consolidation
from memtend.records.snapshot import Snapshot
from memtend.store.replies import CachedReply, ReplyCache, count_call, used_on

_FAILURES_IN_A_ROW = 3


class Asking:
    def __init__(
        self, context: Context, memory_id: str, memory: Snapshot, settings: Consolidation, *, dry_run: bool
    ) -> None:
        self._context, self._memory_id, self._settings, self._dry_run = context, memory_id, settings, dry_run
        self._cache = ReplyCache(context.store.db, memory.key, memory.epoch)

    def ask(self, task: Task[T], prompt: str, allowance: Allowance) -> T | None:
        models, store, settings = self._context.models, self._context.store, self._settings
        model = (task.strong and models.strong) or models.background
        if model is None:
            raise ModelError("no background model is set")
        question = digest(model.name, task.name, task.instructions, prompt)
        cached = self._cache.read(question)
        if cached and not cached.previewed:
            return task.answer.model_validate_json(cached.answer)
        # An answer that only a dry run has used is charged again, so the real run stops where the preview did.
        if not allowance.model_calls or not (cached or self._within_budget(allowance)):
            return None
        allowance.model_calls -= 1
        if cached:
            self._cache.write(question, cached._replace(previewed=self._dry_run))
            return task.answer.model_validate_json(cached.answer)
        reply = model.ask(task, prompt, timeout=settings.model_timeout_seconds, max_tokens=settings.max_answer_tokens)
        count_call(store.db, store.agent_id, self._context.now().date(), reply.tokens)
        report, spending = allowance.report, allowance.spending
        report.model_calls += 1
        report.tokens += reply.tokens
        spending.tokens += reply.tokens
        spending.estimated |= reply.estimated
        if reply.answer is None:
            spending.failures_in_a_row += 1
            report.errors.append(JobError(self._memory_id, f"ModelError: {reply.error}"))
        else:
            spending.failures_in_a_row = 0
            self._cache.write(question, CachedReply(reply.answer.model_dump_json(), self._dry_run))
        return reply.answer

    def _within_budget(self, allowance: Allowance) -> bool:
        store, settings = self._context.store, self._settings
        calls, tokens = used_on(store.db, store.agent_id, self._context.now().date())
        return (
            allowance.spending.failures_in_a_row < _FAILURES_IN_A_ROW
            and allowance.spending.tokens < settings.max_tokens_per_cycle
            and calls < settings.max_model_calls_per_day
            and tokens < settings.max_tokens_per_day
        )
