"""What waits at the desk: whose it is, and taking a rejection back."""

import pytest
from helpers import live, waiting
from pages import click, links, signed_in, words


@pytest.fixture
def client(agent):
    agent.configure(memory_consolidation={"auto_apply": False})
    for name in ("default", "ben") * 2:
        agent.remember(f"The locker of {name} holds the keys.", name)
    agent.refine()
    with signed_in(agent) as client:
        yield client


def test_every_waiting_card_names_its_memory(client):
    for path in ("/review", "/cycles"):
        cards = words(client.get(path)).split("Merge duplicate")[-2:]
        assert ["in memory default" in cards[0], "in memory ben" in cards[1]] == [True, True]
    assert "/review?memory=ben" in links(client.get("/review"))


@pytest.mark.parametrize("button", ["Approve all 1", "Reject all"])
def test_all_means_all_of_the_chosen_memory(client, agent, button):
    page = client.get("/review?memory=ben")
    assert "locker of default" not in words(page) and "Waiting 1" in words(page)
    assert "1 more change waits in other memories" in words(page)
    click(client, page, button)
    assert [change.memory_id for change in waiting(agent)] == ["default"]


def test_a_rejection_is_taken_back_from_its_toast_or_from_the_history(client, agent):
    toast = click(client, client.get("/review"), "Reject all")
    assert waiting(agent) == []
    assert "Reopened 2 changes" in click(client, toast, "Undo").text
    click(client, client.get("/review?memory=ben"), "Reject")
    assert "Reopened 1 change" in click(client, client.get("/review/history"), "Reopen").text
    assert "It takes back a rejection by ana" in words(client.get("/review/history"))
    click(client, client.get("/review"), "Approve all 2")
    assert (len(live(agent)), len(live(agent, "ben"))) == (1, 1)
