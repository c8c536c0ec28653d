"""Work for a model, and its proposals."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from memtend.cycle import proposing
from memtend.errors import InputError
from memtend.front.base import Base
from memtend.jobs.proposals.notes import Submission
from memtend.records.entry import check_memory, check_name
from memtend.records.progress import Progress, no_progress
from memtend.records.proposal import Receipt, Work, read_proposals
from memtend.tending.auditing import command
from memtend.tending.opening import Options
from memtend.tending.proposals import route
from memtend.tending.report import Report
from memtend.tending.session import Session


class ProposalMethods(Base):
    def work(
        self,
        source: object = None,
        *,
        page: int = 1,
        memory_id: str | None = None,
        progress: Progress = no_progress,
        **options: Any,
    ) -> Work:
        """One page of a memory for a model to read: one of this agent's, or a `source` as `tend` takes it."""
        self.flush()
        if _is_own(source, options):
            return proposing.hand_out(self._context, check_memory(memory_id), page)
        with self._tending(source, options, progress, writable=False) as session:
            return route.hand_out(session, self._jobs, memory_id, page)

    def propose(
        self,
        proposals: object,
        by: str,
        source: object = None,
        *,
        apply: bool | None = None,
        dry_run: bool = False,
        memory_id: str | None = None,
        progress: Progress = no_progress,
        **options: Any,
    ) -> Receipt:
        """Check a model's proposals, and let them wait for a person under the name `by`.

        With `apply`, those that the local judge is sure of by itself take effect. That is the default for this
        agent's memories, and not for a `source`.
        """
        submission = Submission(read_proposals(proposals), check_name("the proposer's name", by))
        self.flush()
        if _is_own(source, options):
            submission.hold = "it was submitted without the right to apply" if apply is False else None
            return proposing.take_back(self._context, check_memory(memory_id), submission, dry_run=bool(dry_run))
        if apply and dry_run:
            raise InputError("a dry run writes nothing; leave out --apply or --dry-run")
        with self._tending(source, options, progress, writable=bool(apply)) as session:
            receipt = route.take_back(
                session, self._jobs, memory_id, submission, apply=bool(apply), dry_run=bool(dry_run)
            )
        if isinstance(source, str | os.PathLike):
            named = {"memory_id": memory_id, **Options.read(options).given()}
            receipt.command = command(source, Report(""), named).removesuffix(" --apply")
        return receipt

    @contextmanager
    def _tending(
        self, source: object, options: Mapping[str, Any], progress: Progress, *, writable: bool
    ) -> Iterator[Session]:
        """The caller brings the model, so the agent's own is not asked."""
        context = self._context.with_background(None)
        with self._session(context, source, Options.read(options), progress, writable=writable) as session:
            yield session


def _is_own(source: object, options: Mapping[str, Any]) -> bool:
    if source is None and (given := Options.read(options).given()):
        raise InputError(f"--{min(given).replace('_', '-')} goes with a source")
    return source is None
