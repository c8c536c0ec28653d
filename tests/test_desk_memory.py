"""The desk's Memory pages: search, the chosen user, and erasing a whole memory."""

import html
import re

import pytest
from helpers import file_bytes, live
from pages import click, every_page, links, signed_in, words

from memtend import MemAgent

LISBON, PORTO, OBOE = "The user lives in Lisbon.", "The user lives in Porto.", "The user plays the oboe."


@pytest.fixture
def client(agent):
    with signed_in(agent) as client:
        yield client


@pytest.fixture
def moved(agent):
    agent.remember(LISBON, at="2025-01-12")
    agent.remember(PORTO, at="2025-09-01")
    agent.remember(OBOE, at="2025-02-01")
    agent.remember(OBOE, at="2025-05-01")
    agent.forget(agent.remember("Ben sold a boat in Lisbon.", at="2025-04-01").id)
    agent.refine()


def listed(client, **query):
    response = client.get("/memory", params=query)
    assert response.status_code == 200
    return [html.unescape(text) for text in re.findall(r'data-item>\s*<span class="text">(.*?)</span>', response.text)]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"q": "lives"}, [PORTO]),
        ({"q": "Lisbon"}, [PORTO]),  # as recall does, through the note that it replaced
        ({"q": "lives", "status": "superseded"}, [LISBON]),
        ({"q": "oboe", "status": "superseded"}, []),
        ({"q": "oboe", "status": "merged"}, [OBOE]),
        ({"q": "Lisbon", "status": "suppressed"}, ["Ben sold a boat in Lisbon."]),
        ({"q": "lives", "status": "all"}, [LISBON, PORTO]),
        ({"as_of": "2025-06-01"}, [LISBON, OBOE]),
        ({"as_of": "2025-06-01", "status": "superseded"}, [LISBON]),
        ({"as_of": "2025-06-01", "status": "live"}, [OBOE]),
        ({"as_of": "2025-10-01", "status": "superseded"}, []),
        ({"as_of": "2025-06-01", "status": "superseded", "q": "oboe"}, []),
        ({"as_of": "2025-06-01", "status": "suppressed", "q": "boat"}, ["Ben sold a boat in Lisbon."]),
        ({"as_of": "2025-03-01", "status": "suppressed", "q": "boat"}, []),
    ],
    ids=str,
)
def test_the_filters_combine(client, moved, query, found):
    assert sorted(listed(client, **query)) == sorted(found)


def test_each_control_keeps_the_other_filters(client, agent, moved):
    agent.remember("Ben lives in Oslo.", "ben")
    response = client.get("/memory?memory=default&q=lives&status=superseded&as_of=2025-06-01")
    for form in re.findall('<form class="row.*?</form>', response.text, re.S):
        assert set(re.findall(r'name="(\w+)"', form)) == {"memory", "q", "status", "as_of"}
    assert "/memory?memory=default&q=lives&status=merged&as_of=2025-06-01" in links(response)


@pytest.mark.parametrize("more", [{}, {"status": "superseded"}, {"status": "all"}, {"as_of": "2025-06-01"}], ids=str)
def test_nonsense_finds_nothing_and_says_so(client, moved, more):
    assert listed(client, q="xqzzv wibble", **more) == []
    assert "match “xqzzv wibble”" in words(client.get("/memory", params={"q": "xqzzv wibble", **more}))


def test_with_the_real_embedder_a_meaning_is_found_and_nonsense_is_not(tmp_path):
    with MemAgent(db=tmp_path / "real.db") as agent, signed_in(agent) as client:
        for text in (LISBON, OBOE, "The user has a cat named Fennel."):
            agent.remember(text)
        assert listed(client, q="kitten") == ["The user has a cat named Fennel."]
        assert listed(client, q="Portugal") == [LISBON]
        assert [listed(client, q=q) for q in ("asdfghjkl", "flibbertigibbet wozzle", "quantum physics")] == [[]] * 3


def test_words_are_found_with_no_embedder(make_agent):
    agent = make_agent("plain", embedder=None)
    for text in (LISBON, OBOE):
        agent.remember(text)
    with signed_in(agent) as client:
        assert (listed(client, q="oboe"), listed(client, q="xqzzv", status="all")) == ([OBOE], [])


@pytest.mark.parametrize("query", ["as_of=2025-03-01", "status=superseded"])
def test_superseded_since_is_the_day_that_the_fact_ended(client, moved, query):
    assert f"{LISBON} Superseded since 1 Sep 2025 said 12 Jan 2025" in words(client.get(f"/memory?{query}"))


def test_the_sidebar_and_the_tabs_keep_the_chosen_user(client, agent):
    agent.remember(OBOE)
    note = agent.remember(LISBON, "b&n")
    sections = [f"/{name}?memory=b%26n" for name in ("cycles", "review", "memory", "health")]
    tabs = ["/memory/skills?memory=b%26n", "/review/flags?memory=b%26n", "/review/history?memory=b%26n"]
    pages = [client.get(path) for path in [*sections, *tabs, f"/memory/note?memory=b%26n&id={note.id}"]]
    assert [links(page)[1:5] for page in pages] == [sections] * len(pages)
    assert set(tabs) <= {address for page in pages[:4] for address in links(page)}
    assert links(client.get("/memory"))[1:5] == ["/cycles", "/review", "/memory", "/health"]


def test_a_page_with_an_erase_button_names_the_user_there_and_in_its_question(client, agent):
    agent.record("chat-1", [{"role": "user", "content": "I live in Oslo."}], "ben")
    ids = {"conversation": "chat-1", "entity": agent.set_attribute("Mara", "office", "Ghent", "ben").id}
    for page, id in (ids | {"note": agent.notes("ben")[0].id}).items():
        response = client.get(f"/memory/{page}", params={"memory": "ben", "id": id})
        assert "Memory ben" in words(response)
        assert "from memory ben" in re.search('data-confirm="(.*?)"', response.text)[1]


def test_the_picker_finds_any_of_many_users(client, agent):
    for name in [*(f"user-{number:03}" for number in range(205)), "Zoë Quill"]:
        agent.remember(OBOE, name)
    assert 'hx-get="/memory/names"' in client.get("/memory").text
    for typed, first in [("204", "user-204"), ("zoë", "Zoë Quill"), ("Zoe Quil", "Zoë Quill")]:
        assert re.findall('value="(.*?)"', client.get("/memory/names", params={"memory": typed}).text)[0] == first


@pytest.mark.parametrize("path", ["/memory", "/memory/entities", "/review", "/health", "/memory/erase"])
def test_a_near_miss_leads_to_the_same_page_of_the_right_user(client, agent, path):
    for name in ("alice", "ben"):
        agent.remember(OBOE, name)
    response = client.get(f"{path}?memory=Alise&q=oboe")
    assert response.status_code == 404 and "Did you mean one of these? alice Go" in words(response)
    assert f"{path}?memory=alice&q=oboe" in links(response)
    assert "None has a name like it" in words(client.get(f"{path}?memory=0000"))


def test_a_whole_memory_is_erased_only_once_its_name_is_typed(client, agent, db):
    agent.remember(OBOE)
    agent.remember("Wilhelmina keeps bees.", "wilhelmina")
    agent.record("chat-1", [{"role": "user", "content": "I live in Trondheim."}], "wilhelmina")
    agent.flush()
    assert "/memory/erase?memory=wilhelmina" in links(client.get("/memory?memory=wilhelmina"))
    asked = words(client.get("/memory/erase?memory=wilhelmina"))
    assert "This is final" in asked and "Notes 2 Entities 1 Conversations 1" in asked
    form = {"by": "ana", "memory": "wilhelmina", "what": "memory"}
    for typed in ("", "yes", "default", "wilhelmin"):
        assert client.post("/memory/erase", data=form | {"id": typed}).status_code == 400
    assert len(live(agent, "wilhelmina")) == 2
    assert "Erased the whole memory" in client.post("/memory/erase", data=form | {"id": "wilhelmina"}).text
    assert (agent.memories(), live(agent)) == (["default"], [OBOE])
    assert not re.search("wilhelmina|trondheim", "".join(every_page(agent).values()), re.I)
    assert b"Trondheim" not in file_bytes(db)
    assert client.post("/memory/erase", data=form | {"id": "wilhelmina"}).status_code == 404


def test_the_agents_own_records_are_no_memory_to_erase(client, agent):
    agent.register_tools([{"name": "find_order", "description": "Finds one.", "parameters": {}}])
    form = {"by": "ana", "memory": "memtend:agent", "what": "memory", "id": "memtend:agent"}
    assert client.post("/memory/erase", data=form).status_code == 404 and len(agent.tools()) == 1


def test_a_message_is_found_by_its_words_shown_as_one_and_can_be_erased(client, agent):
    said = "Could you explain how a carburettor works?"
    agent.record("chat-1", [{"role": "user", "content": said}])
    agent.flush()
    assert listed(client, status="all") == listed(client, as_of="2030-01-01") == []
    found = client.get("/memory?q=carburettor")
    assert re.search(r"works\? Message Said .*in chat-1", words(found))
    page = client.get(next(address for address in links(found) if address.startswith("/memory/note")))
    assert "that no note holds" in words(page) and "Importance" not in words(page)
    click(client, page, "Erase")
    assert listed(client, q="carburettor") == []
