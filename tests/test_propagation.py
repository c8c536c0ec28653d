import json

import pytest
from helpers import approve_all, file_bytes, planned, report

from memtend import Job
from memtend.cli import run
from memtend.errors import InputError
from memtend.language import leftovers
from memtend.records.change import Change, add
from memtend.records.note import AGENT_MEMORY, Note
from memtend.records.skills import Skill

PARCELS = "Send parcels to the Lisbon flat."
MOVE = ("The user lives in Lisbon.", "The user now lives in Porto.")
PORT = ("The staging database listens on port 5432.", "The staging database listens on port 5433.")
ANA = ("Ana Silva lives in Lisbon.", "Ana Silva lives in Porto.")
CHEN = ("Chen moved to Lisbon.", "Chen moved to Vienna.")
JOB = ("User works at Acme.", "User started a new job at Globex.")


def stale(agent):
    return [flag.text for flag in agent.flags() if flag.reason == "stale_reference"]


def move(agent):
    old = agent.remember(MOVE[0], at="2026-01-01")
    agent.remember(MOVE[1], at="2026-03-01")
    return old


@pytest.mark.parametrize(
    ("change", "text", "flagged"),
    [
        (MOVE, PARCELS, True),
        (MOVE, "The user's gym is in Lisbon.", True),
        (MOVE, "book taxis from lisbon", True),
        (MOVE, "The user's office is based in Lisbon. It opened in 2019.", True),
        (MOVE, "The user used to live in Lisbon.", False),
        (MOVE, "The user grew up in Lisbon.", False),
        (MOVE, "The user is moving from Lisbon to Porto.", False),
        (MOVE, "Ben lives in Lisbon.", False),
        (MOVE, "The user's sister lives in Lisbon.", False),
        (MOVE, "The user runs the Lisbon Marathon.", False),
        (MOVE, "The user likes Lisbonese food.", False),
        (("Lives in York.", "Lives in Leeds."), "The office is in New York.", False),
        (ANA, "Ana gets her parcels in Lisbon.", True),
        (ANA, "Visit Ana in Lisbon.", True),
        (ANA, "Dr Silva gets her parcels in Lisbon.", True),
        (ANA, "Ana Costa lives in Lisbon.", False),
        (ANA, "Send parcels for Ben Silva to Lisbon.", False),
        (CHEN, "The user lives in Lisbon.", False),
        (CHEN, "Lives in Lisbon.", False),
        (CHEN, "I work in Lisbon.", False),
        (CHEN, "The user's home is Lisbon.", False),
        (CHEN, "The user visits Chen in Lisbon.", True),
        (("The user's sister moved to Lisbon.", "The user's sister moved to Graz."), MOVE[0], False),
        (("The user's sister lives in Lisbon.", "The user's sister lives in Graz."), MOVE[0], False),
        (("The depot is in Lisbon.", "The depot is in Faro."), MOVE[0], False),
        (("The depot is in Lisbon.", "The depot is in Faro."), "The user drives to the depot in Lisbon.", True),
        (("Priya joined Acme.", "Priya joined Globex."), "User works at Acme.", False),
        (("User's employer is Acme.", "User's employer is Globex."), "User parks at Acme.", True),
        (("Lives in York.", "Lives in Leeds."), "The user's gym is in York.", True),
        (("The wiki is at w1.corp.test.", "The wiki is at w2.corp.test."), "The user reads w1.corp.test daily.", True),
        (PORT, "Connect to staging with psql -p 5432.", True),
        (PORT, "The warehouse holds 5432 crates.", False),
        (PORT, "The staging backup has 54321 rows.", False),
        (JOB, "Use the Acme VPN for the wiki.", True),
        (("User works at Apple.", "User works at Globex."), "The user eats an apple a day.", False),
        (("User works at Acme.", "User works at Acme Robotics."), "Use the Acme VPN for the wiki.", False),
        (("The editor theme is dark.", "The editor theme is light."), "Take screenshots in the dark theme.", True),
        (("The editor theme is dark.", "The editor theme is light."), "The user likes dark chocolate.", False),
        (("The standup is on Monday.", "The standup is on Tuesday."), "Send the standup agenda by Monday.", True),
        (("The standup is on Monday.", "The standup is on Tuesday."), "Bins go out on Monday.", False),
        (("Office: 12 Elm Street", "Office: 9 Oak Street"), "Couriers go to 12 Elm Street.", True),
        (("Office: 12 Elm Street", "Office: 9 Oak Street"), "The cafe is at 40 Elm Street.", False),
        (("Ann's email is ann@old.org.", "Ann's email is ann@new.org."), "Copy ann@old.org on invoices.", True),
        (("The rent is $1,200.", "The rent is $1,350."), "Set aside $1200 for rent.", True),
        (("User drives a Civic.", "User no longer drives a Civic."), "The user likes the Civic.", False),
    ],
)
def test_what_counts_as_a_leftover(change, text, flagged):
    assert any(leftovers.mentions(text, value) for value in leftovers.of_texts(*change)) == flagged


def test_a_cycle_flags_once_rewrites_nothing_and_a_dry_run_agrees(agent):
    agent.remember(PARCELS), agent.remember("Flew out of Lisbon.", kind="episodic"), move(agent)
    agent.remember("The user loves Lisbon.", at="2026-04-01")
    preview = agent.refine(dry_run=True)
    assert (report(preview, "propagation").changes, agent.flags()) == ({"would_flag_note": 1}, [])
    assert planned(agent, agent.refine()) == planned(agent, preview)
    [flag] = agent.flags()
    assert (flag.text, flag.detail) == (PARCELS, f"it still says 'Lisbon'; now: {MOVE[1]}")
    assert (agent.refine().changed, agent.unverified_notes()) == (0, [])


def test_a_value_that_is_replaced_twice_raises_one_flag(agent, clock):
    agent.remember(PARCELS)
    for city in ("Lisbon", "Porto", "Lisbon", "Faro"):
        clock.advance(days=1)
        agent.set_attribute("user", "home", city)
    agent.refine()
    assert stale(agent) == [PARCELS]


def test_a_note_that_arrives_later_is_flagged_too(agent):
    move(agent), agent.refine(), agent.remember(PARCELS), agent.refine()
    assert stale(agent) == [PARCELS]


def test_set_attribute_flags_at_once_and_the_next_cycle_lists_it(agent):
    agent.set_attribute("Acme", "ceo", "Dana Whitfield"), agent.set_attribute("Acme", "seats", 30)
    kept = ["Send contracts to Dana Whitfield.", "Bill Acme for 30 people."]
    for text in (*kept, "Dana prefers tea.", "The bus takes 30 people."):
        agent.remember(text)
    agent.set_attribute("Acme", "ceo", "Omar Reyes"), agent.set_attribute("Acme", "seats", 45)
    assert stale(agent) == kept
    job = report(agent.refine(), "propagation")
    assert (job.changes, len(job.items)) == ({}, 2)
    assert agent.flags()[0].flag_id in job.items[0]


def test_an_offered_or_extended_value_flags_nothing(agent):
    agent.remember("Send contracts to Dana Whitfield, or to Omar Reyes.")
    agent.set_attribute("Acme", "ceo", "Dana Whitfield", trust="host")
    agent.set_attribute("Acme", "ceo", "Omar Reyes", trust="inferred")
    agent.set_attribute("Acme", "ceo", "Dr Dana Whitfield", trust="host")
    agent.refine()
    assert stale(agent) == []


def test_a_captured_correction_flags_at_once(agent, clock):
    agent.remember(PARCELS)
    agent.record("c1", [{"role": "user", "content": "I live in Lisbon."}])
    clock.advance(days=1)
    agent.record("c2", [{"role": "user", "content": "Actually, I moved to Porto."}])
    assert stale(agent) == [PARCELS]


def test_a_correction_flags_at_once_and_a_fix_closes_the_flag(agent):
    parcels = agent.remember(PARCELS)
    agent.correct(agent.remember(MOVE[0]).id, MOVE[1])
    assert stale(agent) == [PARCELS]
    half = agent.correct(parcels.id, "Send letters to the Lisbon flat.")
    assert stale(agent) == [half.text]
    agent.correct(half.id, "Send letters to the Porto flat.")
    assert [flag.status for flag in agent.flags(status=None)] == ["lapsed", "lapsed"]


def test_an_approved_replacement_flags_at_once(make_agent):
    agent = make_agent(memory_consolidation={"auto_apply": False})
    agent.remember(PARCELS), move(agent), agent.refine()
    assert stale(agent) == []
    approve_all(agent)
    assert stale(agent) == [PARCELS]


def test_the_flag_closes_when_the_old_value_holds_again(agent):
    agent.remember(PARCELS)
    old = move(agent)
    agent.refine(), agent.restore(old.id)
    assert (report(agent.refine(), "propagation").changes, stale(agent)) == ({"close_flag": 1}, [])


def test_a_value_that_many_notes_share_needs_its_owner(agent):
    for number in range(11):
        agent.remember(f"Ship batch {number} through Lisbon.")
    agent.remember("Ship to Lisbon for Anna.")
    agent.set_attribute("Anna", "city", "Lisbon"), agent.set_attribute("Anna", "city", "Porto")
    assert stale(agent) == ["Ship to Lisbon for Anna."]


def test_the_attribute_turns_detection_off(agent):
    agent.propagate_supersessions = False
    agent.remember(PARCELS), move(agent), agent.refine()
    agent.correct(agent.remember("The depot is in Lisbon.").id, "The depot is in Faro.")
    assert agent.flags() == []
    with pytest.raises(InputError, match="True or False"):
        agent.propagate_supersessions = "no"


def test_erasing_the_old_value_erases_the_flag(agent, db):
    agent.remember("Ask about Zzyzx.")
    old = agent.remember("The depot is in Zzyzx.")
    new = agent.correct(old.id, "The depot is in Qwghlm.")
    assert len(stale(agent)) == 1
    agent.erase(note_id=new.id)
    assert agent.flags(status=None) == []
    assert b"qwghlm" not in file_bytes(db)


def test_a_skill_is_flagged_in_the_users_memory(agent):
    skill = Skill(
        "skill-1", "file-claim", "When a claim is due.", ("a", "b"), ("Upload it to Zendesk.",), status="active"
    )

    def teach(view, settings, now):
        yield Change(
            "add_skill",
            "test",
            (add(Note(skill.id, AGENT_MEMORY, skill.text, now, form="skill", data=skill.to_data())),),
        )

    agent.add_job(Job("teach", teach, scope="agent")).refine(jobs="teach")
    (
        agent.set_attribute("Support", "helpdesk", "Zendesk", "ann"),
        agent.set_attribute("Support", "helpdesk", "Front", "ann"),
    )
    [flag] = agent.flags()
    assert (flag.memory_id, flag.note_id, flag.text) == ("ann", skill.id, skill.text)
    assert flag.flag_id in " ".join(report(agent.refine(jobs=["propagation", "skill_review"]), "skill_review").items)


def test_the_cli_lists_and_closes_flags(agent, db, capsys):
    def memtend(*words):
        return run([*words, "--db", str(db), "--agent-id", "test"]), capsys.readouterr()

    agent.remember(PARCELS), move(agent), agent.refine()
    assert PARCELS in memtend("flags")[1].out
    [flag] = json.loads(memtend("flags", "--json")[1].out)
    code, printed = memtend("flags", "dismiss", flag["flag_id"], "flag-x")
    assert (code > 0, "no flag 'flag-x'" in printed.err, len(agent.flags())) == (True, True, 1)
    assert memtend("flags", "dismiss", flag["flag_id"], "--by", "ana")[0] == 0
    assert "No flag is open" in memtend("flags")[1].out
    assert "dismissed" in memtend("flags", "--all")[1].out
