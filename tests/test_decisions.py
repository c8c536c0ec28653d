"""A person's edits and decisions have the same effect by whichever way, and in whichever order, they come."""

import shutil

import pytest
from fakes import open_agent
from helpers import approve_all, live, waiting
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend import Job
from memtend.records.change import Change, add, keep, retire
from memtend.records.entity import USER, Assertion
from memtend.records.note import Note

REVIEWED = {"auto_apply": False}
GHENT, TURKU, OSLO = (f"The user lives in {city}." for city in ("Ghent", "Turku", "Oslo"))


def say(agent, clock, text, **message):
    clock.advance(days=1)
    agent.record(f"chat-{clock.now:%j}", [{"role": "user", "content": text, **message}])
    return agent.notes()[-1]


def earlier(entity, attribute):
    return [value.value for value in entity.history.get(attribute, ())]


@pytest.mark.parametrize(
    ("said", "corrected", "attributes"),
    [
        ("I work at Initech.", "User works at Initrode.", {"employer": "Initrode"}),
        ("I work at Initech.", "The user works for Initech.", {"employer": "Initech"}),
        ("I live in Lisbon.", "Lives in Porto.", {"home": "Porto"}),
        ("I work at Initech.", "User lives in Porto.", {"home": "Porto"}),
        ("I work at Initech.", "User no longer works at Initech.", {}),
        ("I work at Initech.", "Ben works at Initech.", {}),
        ("I work at Initech.", "The printer is on the second floor.", {}),
    ],
)
def test_a_correction_gives_the_entity_its_value(agent, clock, said, corrected, attributes):
    note = say(agent, clock, said)
    before = agent.entity("user").attributes
    clock.advance(days=1)
    new = agent.correct(note.id, corrected)
    assert agent.entity("user").attributes == attributes
    agent.refine()
    assert (agent.entity("user").attributes, live(agent)) == (attributes, [corrected])
    agent.undo(agent.history(new.id)[0].change_id)
    assert agent.entity("user").attributes == before


def test_a_correction_keeps_the_value_of_a_speaker_and_of_a_merged_statement(agent, clock):
    agent.correct(say(agent, clock, "I work at Initech.", name="Mia").id, "Mia works at Initrode.")
    assert (agent.entity("Mia").attributes, earlier(agent.entity("Mia"), "employer")) == (
        {"employer": "Initrode"},
        ["Initech"],
    )
    plain = agent.remember(GHENT)
    say(agent, clock, "I live in Ghent.")
    agent.correct(plain.id, TURKU)
    assert agent.entity("user").attributes == {"home": "Turku"}


def test_a_correction_keeps_an_attribute_that_only_a_model_could_read(agent, clock):
    data = Assertion("bike", "Brompton").data
    note = Note("bike", "default", "User commutes on a Brompton.", clock.now, about=USER, data=data)
    agent.remember("Kai bakes.")
    agent.add_job(Job("model", lambda *_: [Change("add_fact", "it was stated", (add(note),))])).refine(jobs="model")
    agent.correct("bike", "User commutes on a Tern.")
    assert agent.entity("user").attributes == {"bike": "Tern"}


@pytest.mark.parametrize("stated", [False, True])
@pytest.mark.parametrize("which", ["Initech", "Globex"])
def test_a_restored_value_is_the_present_one_and_the_timeline_stays_whole(agent, clock, stated, which):
    employers, times = ["Initech", "Globex", "Hooli"], []
    for name in employers:
        clock.advance(days=10)
        say(agent, clock, f"I work at {name}.") if stated else agent.set_attribute("user", "employer", name)
        times.append(clock.now)
    before = agent.entity("user")
    [value] = [value for value in before.history["employer"] if value.value == which]
    clock.advance(days=1)
    assert agent.restore(value.id).id == value.id
    for _ in range(2):
        entity = agent.entity("user")
        assert entity.attributes == {"employer": which}
        assert earlier(entity, "employer") == [name for name in reversed(employers) if name != which]
        assert [agent.entity("user", as_of=time).attributes["employer"] for time in times] == employers
        agent.refine()
    agent.undo(next(c for c in agent.history(value.id) if c.operation == "restore").change_id)
    assert agent.entity("user") == before


def test_a_value_set_after_a_restore_replaces_the_restored_one(agent, clock):
    for name in ("Dana", "Omar"):
        clock.advance(days=1)
        acme = agent.set_attribute("Acme", "ceo", name)
    agent.restore(acme.history["ceo"][0].id)
    assert agent.recall("Acme ceo")[0].text == "Acme. ceo: Dana"
    clock.advance(days=1)
    assert agent.set_attribute("Acme", "ceo", "Ines").attributes == {"ceo": "Ines"}


@pytest.mark.parametrize("merges", ["wait", "approved", "rejected"])
@pytest.mark.parametrize("late", [None, GHENT, TURKU])
def test_a_rejected_replacement_does_not_return_through_a_copy(make_agent, merges, late):
    agent, dates = make_agent(memory_consolidation=REVIEWED), {GHENT: "2026-01-01", TURKU: "2026-03-01"}
    for text in (GHENT, GHENT, GHENT.rstrip("."), TURKU, TURKU):
        agent.remember(text, at=dates.get(text, dates[GHENT]))
    agent.refine()
    for change in waiting(agent):
        if change.operation == "supersede_note" or merges == "rejected":
            agent.reject(change.change_id)
        elif merges == "approved":
            agent.approve(change.change_id)
    if late:
        agent.remember(late, at=dates[late], importance=0.9)
    agent.configure(memory_consolidation={"auto_apply": True})
    for _ in range(2):
        agent.refine(), approve_all(agent)
    assert agent.notes(status="superseded") == []
    agent.remember(OSLO, at="2026-05-01")
    agent.refine(), approve_all(agent), agent.refine(), approve_all(agent)
    assert live(agent) == [OSLO]


def _proposing(pairs):
    def plan(view, settings, now):
        for old, new in ((view.memory.get(a), view.memory.get(b)) for a, b in pairs):
            yield retire("supersede_note", old, "superseded", "why not", now, keep(new), replaced_by=new.id, waits=True)

    return Job("proposing", plan)


def test_two_approvals_never_retire_both_sides_of_a_conflict(agent):
    agent.remember("Mia rows.", id="a"), agent.remember("Kai bakes.", id="b")
    agent.add_job(_proposing(["ab", "ba"])).refine(jobs="proposing")
    assert (len(waiting(agent)), len(approve_all(agent)), live(agent)) == (2, 1, ["Kai bakes."])


def test_a_persons_own_edit_still_stops_a_waiting_change(agent):
    agent.remember("Mia rows.", id="a"), agent.remember("Mia sails.", id="b")
    agent.add_job(_proposing(["ab"])).refine(jobs="proposing")
    agent.correct("b", "Kai sails.")
    assert (approve_all(agent), live(agent)) == ([], ["Mia rows.", "Kai sails."])


NOTES = st.lists(
    st.tuples(
        st.sampled_from([GHENT, TURKU, OSLO, "The user works at Acme.", "The user works at Globex."]),
        st.sampled_from([0.3, 0.5, 0.7, 0.9]),
        st.sampled_from([False] * 5 + [True]),
    ),
    min_size=4,
    max_size=10,
)


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(NOTES, st.randoms(use_true_random=False))
def test_the_order_of_approvals_does_not_matter(tmp_path_factory, notes, random):
    folder = tmp_path_factory.mktemp("order")
    with open_agent(folder / "planned.db", memory_consolidation=REVIEWED) as agent:
        for day, (text, importance, pinned) in enumerate(notes, 1):
            agent.remember(text, id=f"n{day}", at=f"2026-01-{day:02}", importance=importance, pinned=pinned)
        agent.refine(jobs="merge")

    def after(arrange):
        with open_agent(shutil.copy(folder / "planned.db", folder / "approved.db")) as agent:
            for change in arrange(waiting(agent)):
                assert agent.approve(change.change_id, "ana").skipped == []
            return [(n.status, n.replaced_by, n.mentions, n.importance, n.pinned) for n in agent.notes()]

    assert after(list) == after(reversed) == after(lambda changes: random.sample(changes, len(changes)))


def test_a_job_brings_its_own_cadence_plan_kind_and_counter(make_agent, clock):
    def plan(view, settings, now):
        ran.append(now)
        return (retire("shelve", note, "archived", "it is dusty", now, waits=True) for note in view.fresh())

    ran, agent = [], make_agent(memory_consolidation={"consolidation_every_turns": 1})
    agent.add_job(Job("shelving", plan, every_days=lambda _: 3, plan_kind="shelf", counter="consolidation"))
    for _ in range(4):
        agent.remember(f"Locker {clock.now.day} is free.")
        agent.refine_due()
        clock.advance(days=1)
    assert [time.day for time in ran] == [1, 4]
    assert {plan.kind for plan in make_agent().pending() if plan.job == "shelving"} == {"shelf"}
    say(agent, clock, "Hello."), agent.flush()
    assert len(ran) == 3
