import databases
import pytest
from fakes import FakeClock, FakeEmbedder, FakeJudge, open_agent
from hypothesis.internal.conjecture import providers

from memtend.capture.after_turn import AfterTurn
from memtend.records.settings import Consolidation

# Hypothesis mixes in constants from the project's modules that are imported by then. So despite a seed, its examples
# would depend on which tests ran earlier in the same process.
providers._get_local_constants = lambda: providers._local_constants


def pytest_addoption(parser):
    parser.addoption("--complete", action="store_true", help="fail a test that lacks PostgreSQL or Chromium")
    parser.addoption("--all-on-postgres", action="store_true", help="run every test that uses `db` on both databases")


def pytest_configure(config):
    config.addinivalue_line("markers", "postgres: needs the server that MEMTEND_TEST_POSTGRES names")


def pytest_generate_tests(metafunc):
    listed = metafunc.module.__name__.removeprefix("test_") in databases.ON_BOTH
    wanted = listed or metafunc.config.getoption("--all-on-postgres")
    chosen = any(mark.args[0] == "database" for mark in metafunc.definition.iter_markers("parametrize"))
    free = (
        "database" in metafunc.fixturenames and not chosen and metafunc.function.__name__ not in databases.SQLITE_ONLY
    )
    if wanted and free:
        metafunc.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])


def pytest_runtest_setup(item):
    if item.get_closest_marker("postgres") and not databases.SERVER:
        pytest.skip(databases.NO_SERVER)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_needed((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_needed((yield), collector.config)


def _fail_if_needed(report, config):
    if config.getoption("--complete") and report.skipped and isinstance(report.longrepr, tuple):
        reason = report.longrepr[-1]
        if any(word in reason.lower() for word in ("postgres", "chromium", "could not import")):
            report.outcome, report.longrepr = "failed", f"--complete allows no such skip. {reason}"
    return report


@pytest.fixture(autouse=True)
def patient_reads(monkeypatch):
    """A read waits for capture however slow the machine is, unless the test sets `capture_wait_seconds`."""
    wait, default = AfterTurn.wait, Consolidation.model_fields["capture_wait_seconds"].default

    def wait_longer(self, memory_id=None, seconds=None):
        wait(self, memory_id, 300 if seconds == default else seconds)

    monkeypatch.setattr(AfterTurn, "wait", wait_longer)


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
def database():
    return "sqlite"


@pytest.fixture
def db(database, tmp_path):
    if database == "sqlite":
        yield tmp_path / "memory.db"
    else:
        with databases.new_schema() as url:
            yield url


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


@pytest.fixture(scope="module")
def browser():
    import browsers  # Playwright is not installed for the external tests

    with browsers.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, agent):
    import browsers

    with browsers.desk_page(browser, agent) as page:
        yield page
