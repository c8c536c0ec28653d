"""The factory of the workers in test_worker.py. A memory's name says what goes wrong in it."""

import os
import time
from pathlib import Path

from fakes import FakeEmbedder

from memtend import Job, MemAgent


def misbehave(view, settings, now):
    sign = Path(os.environ["SIGNS"], view.memory_id)
    first = not sign.exists()
    if first:
        sign.with_suffix(".new").write_text(str(os.getpid()))
        sign.with_suffix(".new").rename(sign)
    while view.memory_id == "hangs" or (view.memory_id == "stalls" and first and sign.exists()):
        time.sleep(0.02)
    while view.memory_id == "waits-for-help" and not sign.with_name("last").exists():
        time.sleep(0.02)
    if view.memory_id == "crashes" and first:
        os._exit(1)
    if view.memory_id == "raises" and first:
        raise ValueError(view.notes()[0].text)
    return ()


def open_agent(agent_id, db):
    return MemAgent(agent_id, db, embedder=FakeEmbedder(), judge=None).add_job(Job("misbehave", misbehave))
