"""The parts of a large cycle that any worker may take. A lease on a share is the claim to it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from memtend.store.leases import revoke
from memtend.store.schedule_schema import shares
from memtend.store.schema import leases


class Offer(NamedTuple):
    run_id: str
    setup: str


def lease_name(number: int) -> str:
    return f"memtend:share:{number}"


def find_offer(connection: Connection, agent_id: str) -> Offer | None:
    row = connection.execute(select(shares.c.run_id, shares.c.setup).filter_by(agent_id=agent_id).limit(1)).first()
    return row and Offer(*row)


def agents_with_shares(connection: Connection) -> list[str]:
    """Those with a share that nobody has begun."""
    return list(connection.scalars(select(shares.c.agent_id).filter_by(tally=None, charged="{}").distinct()))


class Shares:
    """Of one run."""

    def __init__(self, connection: Connection, agent_id: str, run_id: str) -> None:
        self._connection = connection
        self._run = {"agent_id": agent_id, "run_id": run_id}

    def offer(self, parts: Sequence[Sequence[str]], setup: str) -> None:
        rows = [
            self._run | {"number": number, "setup": setup, "memory_ids": json.dumps(part), "charged": "{}"}
            for number, part in enumerate(parts)
        ]
        self._connection.execute(insert(shares), rows)

    def undone(self) -> list[int]:
        query = select(shares.c.number).filter_by(**self._run, tally=None).order_by(shares.c.number)
        return list(self._connection.scalars(query))

    def memory_ids(self, number: int) -> list[str]:
        """None are left in a share that is done or withdrawn."""
        query = select(shares.c.memory_ids).filter_by(**self._run, number=number, tally=None)
        return list(json.loads(self._connection.scalar(query) or "[]"))

    def charged(self, **which: int) -> Counter[str]:
        total: Counter[str] = Counter()
        for charged in self._connection.scalars(select(shares.c.charged).filter_by(**self._run, **which)):
            total.update(json.loads(charged))
        return total

    def charge(self, number: int, amounts: Mapping[str, int], tally: str | None = None) -> None:
        """Add to what the share has taken from the budgets. A `tally` marks it as done."""
        total = self.charged(number=number)
        total.update(amounts)
        this = update(shares).filter_by(**self._run, number=number)
        self._connection.execute(this.values(charged=json.dumps(total), tally=tally))

    def tallies(self) -> dict[int, str]:
        query = select(shares.c.number, shares.c.tally).filter_by(**self._run).where(shares.c.tally.is_not(None))
        return {row.number: row.tally for row in self._connection.execute(query.order_by(shares.c.number))}

    def withdraw(self) -> None:
        """Whoever is still working on one can commit no more."""
        gone = self._connection.scalars(delete(shares).filter_by(**self._run).returning(shares.c.number)).all()
        if gone:
            names = [lease_name(number) for number in gone]
            revoke(self._connection, leases.c.agent_id == self._run["agent_id"], leases.c.memory_id.in_(names))
