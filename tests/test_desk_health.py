"""The Health page's charts, and what the desk tells a visitor whom it does not let in."""

import re

import pytest
from desks import desk_of, words
from fastapi.testclient import TestClient

from memtend.cli import run
from memtend.testing import ScriptedModel
from memtend.web.app import create_app


def chart(desk, title):
    """Its words, the labels of its axis from the bottom, and those of its points."""
    figures = re.findall("<figure.*?</figure>", desk.client.get("/health").text, re.S)
    [figure] = [figure for figure in figures if f"<h2>{title}</h2>" in figure]
    return words(figure), re.findall('<text x="-8"[^>]*>(.*?)<', figure), re.findall("<title>(.*?)<", figure)


@pytest.mark.parametrize("in_conflict", [False, True])
def test_the_contradiction_axis_ends_at_all(agent, in_conflict):
    agent.configure(memory_consolidation={"auto_apply": False})
    agent.remember("Mia lives in Paris.", at="2026-01-01")
    agent.remember("Mia lives in Berlin." if in_conflict else "Teo rows.", at="2026-03-01")
    agent.refine()
    with desk_of(agent) as desk:
        _, axis, points = chart(desk, "Contradiction rate")
    assert axis == ["0%", "50%", "100%"] and points[-1].endswith(": 100% rate" if in_conflict else ": 0% rate")


def test_check_scores_are_in_words_that_need_no_glossary(agent, db, capsys):
    agent.configure(embedder=None, judge=None)
    agent.remember("The office is in Ghent.")
    agent.add_check("Where is the office?", answer="Ghent")
    agent.add_check("Where is the office now?", answer=["Ghent", "Oslo"])
    agent.refine()
    with desk_of(agent) as desk:
        assert "50% pass 67% of answers found" in chart(desk, "Check scores")[0]
        assert "precision" not in desk.read("/health").lower()
    for command in (["health"], ["checks", "run"]):
        run([*command, "--db", str(db), "--agent-id", "test"])
        assert "Precision is the share of hits that were wanted" in capsys.readouterr().out


def test_the_tokens_chart_shows_what_each_cycle_spent(make_agent, judge, clock):
    agent = make_agent(background_model=ScriptedModel({"pairs": []}, tokens=700))
    with desk_of(agent) as desk:
        agent.refine()
        assert chart(desk, "Tokens")[1:] == ([], [])
        judge.agree(*(pair := ("Yara goes rowing on Sundays.", "Yara paddles on Sundays.")), 0.8)
        for text in pair:
            agent.remember(text)
        clock.advance(days=1)
        assert agent.refine(jobs="merge").tokens == 700
        _, axis, points = chart(desk, "Tokens")
        assert "tokens 700" in desk.read("/cycles")
    assert axis == ["0", "400", "800"]
    assert points == ["1 Jun 2026, 12:00 UTC: 0 tokens", "2 Jun 2026, 12:00 UTC: 700 tokens"]


def test_a_refused_token_and_a_restart_are_told_of(agent):
    address = "http://127.0.0.1:8765"
    with TestClient(create_app(agent, "first"), base_url=address) as browser:
        assert 'role="alert"' not in browser.get("/").text
        assert "That token was not accepted" in browser.get("/?token=frist").text
        assert browser.get("/", params={"token": f" {address}/?token=first"}).status_code == 200
    with TestClient(create_app(agent, "second"), base_url=address, cookies=browser.cookies) as browser:
        assert "The desk was restarted" in browser.get("/cycles").text
        assert "The desk was restarted" in browser.post("/cycles/start", headers={"HX-Request": "true"}).text
