"""What a worker tells Prometheus. No label names an agent or a memory."""

import logging

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, start_http_server

from memtend.errors import InputError
from memtend.schedule.result import Result

_SECONDS = (0.1, 1, 10, 60, 300, 900, 3600)
_log = logging.getLogger(__name__)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"memtend_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str) -> Gauge:
            return Gauge(f"memtend_{name}", meaning, registry=registry)

        self._cycles = counter("cycles", "Scheduled cycles, by how they ended.", "outcome")
        self._changes = counter("changes", "Changes, by job and operation.", "job", "operation")
        self._waiting = counter("changes_waiting", "Changes that were left for a person.")
        self._errors = counter("job_errors", "Failures of a job in one memory.", "job")
        self._tokens = counter("tokens", "Tokens of the background model.")
        self._seconds = Histogram("memtend_cycle_seconds", "How long cycles took.", buckets=_SECONDS, registry=registry)
        self.takeovers = counter("takeovers", "Jobs taken from a worker that died or stalled.")
        self.store_errors = counter("store_errors", "Polls that the database failed.")
        self.due = gauge("due_agents", "Agents whose cycle is due or running.")
        self.delay = gauge("longest_delay_seconds", "How long the most overdue agent has been due.")
        self.polled = gauge("last_poll_timestamp_seconds", "When this worker last reached the database.")

    def serve(self, host: str, port: int) -> None:
        try:
            server, _ = start_http_server(port, host, self._registry)
        except (OSError, OverflowError) as error:
            raise InputError(f"cannot serve metrics on {host}:{port}: {error}") from error
        _log.info("metrics are served on %s, port %d", host, server.server_port)

    def count(self, result: Result, seconds: float) -> None:
        self._cycles.labels(result.outcome).inc()
        self._seconds.observe(seconds)
        self._waiting.inc(result.waiting)
        self._tokens.inc(result.tokens)
        for (job, operation), number in result.changes.items():
            self._changes.labels(job, operation).inc(number)
        for job, number in result.errors.items():
            self._errors.labels(job).inc(number)
