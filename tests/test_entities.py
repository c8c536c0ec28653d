"""Entities: the source rule, history, merging, recall and erasure."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import approve_all, file_bytes, planned, report, waiting

from memtend import InputError


def names(agent):
    return sorted(entity.name for entity in agent.entities())


def earlier(entity, attribute):
    return [value.value for value in entity.history.get(attribute, ())]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_latest_value_holds_whatever_the_order_of_arrival(agent, order):
    said = [("Ghent", "2026-01-01"), ("Turku", "2026-02-01"), ("Porto", "2026-03-01")]
    for city, at in (said[i] for i in order):
        teo = agent.set_attribute("Teo", "city", city, at=at)
    assert (teo.attributes, earlier(teo, "city")) == ({"city": "Porto"}, ["Turku", "Ghent"])
    assert agent.entity("Teo", as_of="2026-02-15").attributes == {"city": "Turku"}
    assert [hit.text for hit in agent.recall("Teo city", as_of="2026-01-15")] == ["Teo. city: Ghent"]


def test_a_less_trusted_value_is_kept_once_as_offered(agent):
    agent.set_attribute("Acme", "plan", "gold", trust="host", at="2026-01-01")
    for day in (2, 3):
        acme = agent.set_attribute("Acme", "plan", "free", trust="inferred", at=f"2026-01-0{day}")
    assert (acme.attributes, acme.history) == ({"plan": "gold"}, {})
    assert [value.value for value in acme.offered["plan"]] == ["free"]
    assert agent.entity("Acme", as_of="2026-02-01").attributes == {"plan": "gold"}


def test_a_value_said_again_beats_one_from_in_between(agent):
    for city, at in (("Paris", "2026-01-01"), ("Paris", "2026-03-01"), ("Berlin", "2026-02-01")):
        mia = agent.set_attribute("Mia", "city", city, at=at)
    assert mia.attributes == {"city": "Paris"}
    assert agent.entity("Mia", as_of="2026-02-15").attributes == {"city": "Berlin"}


def test_lists_add_up_and_none_ends_a_value(agent):
    agent.set_attribute("Ida", "languages", ["Danish", "French"])
    assert agent.set_attribute("Ida", "languages", "Urdu").attributes == {"languages": ["Danish", "French", "Urdu"]}
    assert agent.set_attribute("Ida", "languages", None).attributes == {}


def test_an_attribute_keeps_twenty_earlier_values(agent, clock):
    for number in range(25):
        clock.advance(hours=1)
        pump = agent.set_attribute("Pump", "pressure", number)
    assert earlier(pump, "pressure") == list(range(23, 3, -1))
    assert report(agent.refine(), "entities").changes == {"trim_attribute_history": 4}
    assert earlier(agent.entity("Pump"), "pressure") == list(range(23, 3, -1))


def test_an_entity_is_recalled_by_its_present_values_only(agent, embedder, clock):
    agent.set_attribute("Acme", "city", "Lisbon", type="company")
    clock.advance(days=1)
    acme = agent.set_attribute("Acme", "city", "Porto")
    assert [(hit.id, hit.text) for hit in agent.recall("Porto")] == [(acme.id, "Acme (company). city: Porto")]
    assert "Acme (company). city: Porto" in embedder.texts
    assert not any("Lisbon" in hit.text for hit in agent.recall("Lisbon"))
    assert agent.notes() == []


def test_undoing_a_value_brings_the_old_one_back_and_it_can_be_set_again(agent, clock):
    agent.set_attribute("Acme", "city", "Lisbon")
    clock.advance(days=1)
    acme = agent.set_attribute("Acme", "city", "Porto")
    agent.undo(next(c for c in agent.history(acme.id) if c.operation == "retire_attribute").change_id)
    assert [hit.text for hit in agent.recall("Acme")] == ["Acme. city: Lisbon"]
    assert agent.set_attribute("Acme", "city", "Porto").attributes == {"city": "Porto"}


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        ("Acme Corp.", "ACME Corporation", {}),
        ("IBM", "International Business Machines", {"city": "Armonk"}),
        ("Bob Okafor", "Robert Okafor", {"employer": "Acme", "city": "Oslo"}),
        ("R. Okafor", "Robert Okafor", {"email": "ro@example.org"}),
    ],
)
def test_duplicates_merge_and_an_undo_parts_them(agent, one, other, shared):
    agent.add_entity(one, attributes=shared | {"colour": "red"})
    agent.add_entity(other, attributes=shared | {"size": 3})
    preview = agent.refine(dry_run=True)
    assert report(preview, "compact").changes == {"would_re_embed_entities": 1}
    run = agent.refine()
    assert planned(agent, run) == planned(agent, preview)
    [entity] = agent.entities()
    assert (entity.name, entity.aliases, entity.attributes) == (other, (one,), shared | {"colour": "red", "size": 3})
    assert [hit.id for hit in agent.recall(one)] == [entity.id]
    assert agent.set_attribute(one, "size", 3).id == entity.id
    agent.undo(run.run_id)
    agent.refine()
    assert (names(agent), waiting(agent)) == (sorted([one, other]), [])
    assert "colour" not in agent.entity(other).attributes


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Anna Berg", "person", {"birth_year": 1980}), ("Anna Berg", "person", {"born": "1995-02-01"})),
        (("Mercury", "planet", {}), ("Mercury", "element", {})),
        (("Locker 17", None, {}), ("Locker 18", None, {})),
        (("Oman", None, {}), ("Roman", None, {})),
        (("Henry V", None, {}), ("Henry VI", None, {})),
        (("Team A", None, {}), ("Team B", None, {})),
        (("C++", None, {}), ("C#", None, {})),
        (("Acme Inc", None, {}), ("Acme GmbH", None, {})),
        (("Mr Lee", None, {}), ("Mrs Lee", None, {})),
        (("John Lee Jr.", None, {}), ("John Lee", None, {})),
        (("Green Party (Chile)", None, {}), ("Green Party (Kenya)", None, {})),
        (("कमल", None, {}), ("कमला", None, {})),
    ],
)
def test_different_things_stay_two_whatever_they_share(agent, one, other):
    for name, kind, attributes in (one, other):
        agent.add_entity(name, type=kind, attributes=attributes | {"city": "Oslo", "owner": "Ida"})
    agent.refine()
    assert (len(agent.entities()), waiting(agent)) == (2, [])


def test_a_nickname_without_evidence_waits(agent):
    agent.set_attribute("Bob Okafor", "city", "Oslo")
    agent.set_attribute("Robert Okafor", "employer", "Acme")
    agent.refine()
    assert len(agent.entities()) == 2
    assert [change.operation for change in approve_all(agent)] == ["merge_entities"]
    assert [hit.text for hit in agent.recall("Okafor")] == [
        "Robert Okafor (also called Bob Okafor). city: Oslo; employer: Acme"
    ]


def test_an_entity_that_could_be_either_of_two_is_not_merged(agent):
    for year in (1980, 1995, None):
        agent.add_entity("Anna Berg", attributes={"employer": "Acme", "birth_year": year})
    agent.refine()
    assert len(agent.entities()) == 3
    with pytest.raises(InputError, match="3 entities are named"):
        agent.set_attribute("Anna Berg", "city", "Oslo")


def test_after_a_merge_the_later_value_holds(agent):
    agent.add_entity("Acme Corp", attributes={"vat_id": "NO1", "city": "Oslo"}, at="2026-03-01")
    agent.add_entity("Acme Corporation", attributes={"vat_id": "NO1", "city": "Bergen"}, at="2026-01-01")
    assert report(agent.refine(), "entities").changes == {"merge_entities": 1, "retire_attribute": 1}
    [acme] = agent.entities()
    assert (acme.attributes["city"], earlier(acme, "city")) == ("Oslo", ["Bergen"])
    assert agent.refine().changed == 0


def test_erasing_a_conversation_takes_its_values_out_of_entities(agent, db):
    agent.set_attribute("Acme", "code", "zanzibar", source="c1")
    agent.set_attribute("Acme", "city", "Oslo")
    agent.set_attribute("Quillfeather", "city", "Oslo", source="c1")
    agent.add_entity("ACME", attributes={"city": "Oslo"})
    agent.refine()
    agent.erase(conversation_id="c1")
    assert [entity.attributes for entity in agent.entities()] == [{"city": "Oslo"}]
    assert b"zanzibar" not in file_bytes(db) and b"quillfeather" not in file_bytes(db)


def test_writers_at_the_same_moment_make_one_entity(make_agent):
    agents = [make_agent() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: agents[n].set_attribute("Alder", f"ring{n}", n), range(4)))
    assert [entity.attributes for entity in agents[0].entities()] == [{f"ring{n}": n for n in range(4)}]


def test_entities_survive_an_export(agent, make_agent, tmp_path, clock):
    agent.set_attribute("Acme Corp", "city", "Oslo", at="2026-01-01")
    agent.set_attribute("Acme Corp", "city", "Bergen", at="2026-02-01")
    agent.add_entity("Acme Corporation", aliases=["AC"])
    agent.refine()
    (tmp_path / "all.jsonl").write_text("".join(agent.export()))
    twin = make_agent("twin")
    twin.import_files(tmp_path / "all.jsonl")
    assert json.dumps([e.to_dict() for e in twin.entities()]) == json.dumps([e.to_dict() for e in agent.entities()])


@pytest.mark.parametrize("value", ["", {"a": 1}, float("nan"), "x" * 2001, [[1]], b"x"], ids=list("abcdef"))
def test_a_bad_value_stores_nothing(agent, value):
    with pytest.raises(InputError):
        agent.set_attribute("Acme", "city", value)
    assert agent.entities() == []


def test_an_alias_that_is_no_text_is_an_input_error(agent):
    with pytest.raises(InputError, match="an alias must be text"):
        agent.set_attribute("Acme", "alias", 5)
