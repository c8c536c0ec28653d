"""The review desk over HTTP: its guards, its paging and its pages."""

import html
import random
import re

import httpx2
import pytest
import servers
from browsers import PAGES
from fastapi.testclient import TestClient
from helpers import live, waiting
from pages import sign_in

from memtend import Job, retire
from memtend.web.app import create_app
from memtend.web.charts import line_chart
from memtend.web.marking import differences


@pytest.fixture
def stranger(agent):
    with TestClient(create_app(agent, "secret"), base_url="http://127.0.0.1:8765") as client:
        yield client


@pytest.fixture
def client(stranger):
    return sign_in(stranger, "/?token=secret")


def texts(response):
    assert response.status_code == 200
    return [html.unescape(text) for text in re.findall(r'<span class="text">(.*?)</span>', response.text)]


def propose(agent, count):
    """`count` more notes, each with a waiting change."""
    new = [agent.remember(f"Box {number} is in the attic.") for number in range(count)]

    def plan(view, settings, now):
        return (
            retire("suppress_note", view.memory.get(note.id), "suppressed", "a test", now, waits=True) for note in new
        )

    name = f"proposing_{len(agent.refine_runs())}"
    assert agent.add_job(Job(name, plan)).refine(jobs=name).waiting == count


def test_the_command_listens_on_loopback_and_needs_the_token_it_prints(agent, db):
    agent.remember("The user plays the oboe.")
    with servers.command("ui", "--db", db, "--agent-id", "test") as printed, httpx2.Client(**servers.CLIENT) as browser:
        address = printed["url"].partition("/?")[0]
        assert address.startswith("http://127.0.0.1:")
        assert browser.get(f"{address}/memory").status_code == 401
        assert browser.get(printed["url"], follow_redirects=True).url == f"{address}/cycles"
        assert "oboe" in browser.get(f"{address}/memory").text


def test_nothing_but_static_files_opens_without_the_token(stranger, agent):
    note = agent.remember("The user plays the oboe.")
    for path in [*PAGES, "/?token=wrong", "/?token=é", "/?token=", "/cycles/progress"]:
        assert stranger.get(path).status_code == 401
    form = {"by": "eve", "memory": "default", "what": "note", "id": note.id}
    assert stranger.post("/memory/erase?token=secret", data=form).status_code == 401
    assert stranger.get("/static/htmx.LICENSE.txt").status_code == 200
    assert live(agent) == [note.text]


def test_signing_in_keeps_the_page_and_drops_the_token(stranger):
    response = stranger.get("/memory?q=a+b&token=secret", follow_redirects=False)
    assert response.headers["location"] == "/memory?q=a+b"
    assert "HttpOnly" in response.headers["set-cookie"] and "secret" not in response.headers["set-cookie"]
    doubled = stranger.get("http://127.0.0.1:8765//other.invalid/?token=secret", follow_redirects=False)
    assert doubled.headers["location"] == "/other.invalid/"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.invalid:8765"}, 400),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"X-Page-Key": ""}, 403),
        ({"Origin": "http://127.0.0.1:8765"}, 200),
    ],
)
def test_only_the_desks_own_pages_may_write(client, agent, headers, status):
    note = agent.remember("The user plays the oboe.")
    form = {"by": "ana", "memory": "default", "id": note.id}
    assert client.post("/memory/note/pin", data=form, headers=headers).status_code == status
    assert agent.note(note.id).pinned == (status == 200)


@pytest.mark.parametrize("path", PAGES)
def test_an_empty_page_says_what_to_do_and_is_not_cached(client, path):
    response = client.get(path)
    advice = re.search(r'class="(?:empty|notice)">(.*)</main>', response.text, re.S)[1]
    assert "<code>" in advice or "<a " in advice
    assert response.headers["cache-control"] == "no-store"
    assert "default-src 'self'" in response.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/docs", 404, "no such page"),
        ("/cycles?run=refine-0", 404, "has no run"),
        ("/memory?memory=typo", 404, "no memory"),
        ("/memory?memory=memtend:agent", 404, "no memory"),
        ("/memory?as_of=yesterday", 400, "is not a date"),
        ("/memory?as_of=9999-12-31", 400, "past the year"),
        ("/memory?page=0", 400, "Page"),
        ("/memory?status=gone", 400, "Status"),
        ("/memory?q=%00", 400, "NUL"),
        ("/memory/note?memory=default&id=note-0", 404, "has no note"),
        ("/memory/note", 400, "required"),
    ],
)
def test_a_bad_address_is_explained(client, path, status, words):
    response = client.get(path)
    assert (response.status_code, words in response.text) == (status, True)


def test_a_decision_needs_a_name(client, agent):
    propose(agent, 1)
    response = client.post("/review/approve", data={"id": waiting(agent)[0].change_id, "by": " "})
    assert (response.status_code, len(waiting(agent))) == (400, 1)


def test_pages_hold_every_note_and_change_once(client, agent):
    propose(agent, 60)
    notes = [text for page in (1, 2) for text in texts(client.get(f"/memory?page={page}"))]
    assert notes == live(agent)[::-1]
    pages = [re.findall(r'name="id" value="(.*?)"', client.get(f"/review?page={n}").text) for n in (1, 2, 3, 99)]
    assert pages[0] + pages[1] + pages[2] == [change.change_id for change in waiting(agent)]
    assert pages[3] == pages[2]
    found = [text for page in (1, 2) for text in texts(client.get(f"/memory?q=attic&page={page}"))]
    assert sorted(found) == sorted(notes)


def test_approve_all_leaves_what_arrived_after_the_page_was_drawn(client, agent):
    propose(agent, 30)
    up_to = re.search(r'"up_to": (\d+)', client.get("/review").text)[1]
    propose(agent, 2)
    assert "Approved 30 changes" in client.post("/review/approve/all", data={"by": "ana", "up_to": up_to}).text
    assert len(waiting(agent)) == 2


def test_a_skipped_approval_says_why(client, agent):
    propose(agent, 1)
    change = waiting(agent)[0]
    agent.pin(change.targets[0])
    assert "edited since planning" in client.post("/review/approve", data={"id": change.change_id, "by": "ana"}).text


def test_the_memory_as_of_a_date(client, agent):
    agent.remember("The user lives in Lisbon.", at="2025-01-12T18:00")
    agent.remember("The user lives in Porto.", at="2025-09-01")
    agent.remember("Ben lives in Oslo.", "ben", at="2020-01-01")
    agent.refine()
    for query in ("", "lives"):
        days = ("2025-01-11", "2025-01-12", "2025-09-01")
        found = [texts(client.get("/memory", params={"as_of": day, "q": query})) for day in days]
        assert found == [[], ["The user lives in Lisbon."], ["The user lives in Porto."]]


def test_searching_is_not_a_recall(client, agent):
    note = agent.remember("The user plays the oboe.")
    assert texts(client.get("/memory?q=oboe")) == [note.text]
    assert agent.note(note.id).recall_count == 0


def test_another_agents_records_do_not_show(client, make_agent):
    other = make_agent("other")
    propose(other, 1)
    assert [path for path in PAGES if "attic" in client.get(path).text] == []
    assert client.get(f"/cycles?run={other.refine_runs()[0].run_id}").status_code == 404
    assert "attic" not in client.get(f"/review?plan={other.pending()[0].plan_id}").text


def test_an_entitys_timeline_and_a_notes_source(client, agent):
    agent.set_attribute("Mara", "office", "Rotterdam", at="2024-03-01")
    entity = agent.set_attribute("Mara", "office", "Ghent", at="2025-02-01")
    page = client.get("/memory/entity", params={"memory": "default", "id": entity.id, "as_of": "2024-06-01"}).text
    assert re.findall("Ghent|Rotterdam|1 Mar 2024 to 1 Feb 2025", page) == [
        *("Ghent", "1 Mar 2024 to 1 Feb 2025", "Rotterdam"),
        "Rotterdam",  # on that date
    ]
    agent.record("chat/1", [{"role": "user", "content": "Hello."}, {"role": "user", "content": "I live in Oslo."}])
    page = client.get("/memory/note", params={"memory": "default", "id": agent.notes()[0].id}).text
    transcript = client.get(html.unescape(re.search(r'href="(/memory/conversation\?.*?)"', page)[1])).text
    assert (
        "I live in Oslo." in transcript.partition('id="cited"')[2] and "Hello." in transcript.partition('id="cited"')[0]
    )


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("User is allergic to nuts.", "User is not allergic to nuts.", ([], ["not"])),
        ("The fee is $1,200.50 a year", "the fee is $1,250.50 a year", (["1,200.50"], ["1,250.50"])),
        ("Zoë lives in New York now", "Zoë lives in São Paulo now", (["New York"], ["São Paulo"])),
        ("用户住在北京", "用户住在上海", (["北京"], ["上海"])),
        ("a " * 900 + "x" + " b" * 900, "a " * 900 + "y" + " b" * 900, (["x"], ["y"])),
    ],
    ids=range(5),
)
def test_the_differing_words_are_marked(old, new, marked):
    assert tuple([text for text, differs in side if differs] for side in differences(old, new)) == marked


def test_marking_never_alters_the_text():
    rng = random.Random(7)
    for _ in range(300):
        pair = ["".join(rng.choices(["a", "b", " ", "\n", "<", ".", "é", "京"], k=rng.randrange(12))) for _ in range(2)]
        assert ["".join(text for text, _ in side) for side in differences(*pair)] == pair


def test_a_chart_leaves_out_what_was_not_measured(clock):
    times = [clock.now.replace(day=day) for day in (1, 2, 3, 5)]
    chart = line_chart("Rate", "", {"rate": list(zip(times, [0, 15, None, 30], strict=True))}, "{:g}".format)
    assert [(point.x, point.y) for point in chart.series["rate"]] == [(0, 100), (25, 62.5), (100, 25)]
    assert chart.ticks == [(100, "0"), (50, "20"), (0, "40")]


def test_open_flags_are_listed_and_closed_under_a_name(client, agent):
    notes = [agent.remember(f"The user owns {n} boats.", f"user-{n}", source="lost") for n in (2, 3, 4)]
    agent.verify_notes()
    agent.correct(notes[0].id, "The user owns no boat.")
    listed = re.findall(r'name="id" value="(.*?)"', client.get("/review/flags").text)
    assert listed == [flag.flag_id for flag in agent.flags()] and len(listed) == 2
    for verb, flag_id in zip(("dismiss", "resolve"), listed, strict=True):
        client.post(f"/flags/{verb}", data={"id": flag_id, "by": "ana"})
    again = client.post("/flags/resolve", data={"id": listed, "by": "bo"})
    assert "is already dismissed" in again.text and "Resolved" not in again.text
    assert [flag.status for flag in agent.flags(status=None)][1:] == ["dismissed", "resolved"]
    assert agent.history(listed[0])[-1].approver == "ana"
    assert "No open flags" in client.get("/review/flags").text
