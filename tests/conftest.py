import pytest
from fakes import FakeClock, FakeEmbedder, FakeJudge, open_agent


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def embedder():
    return FakeEmbedder()


@pytest.fixture
def judge():
    return FakeJudge()


@pytest.fixture
def db(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def make_agent(db, clock, embedder, judge):
    """Opens agents on the test's database, fakes and clock, unless told otherwise, and closes them afterwards."""
    opened = []

    def make(agent_id="test", **options):
        shared = {"db": db, "clock": clock, "embedder": embedder, "judge": judge}
        opened.append(open_agent(agent_id=agent_id, **shared | options))
        return opened[-1]

    yield make
    for agent in opened:
        agent.close()


@pytest.fixture
def agent(make_agent):
    return make_agent()
