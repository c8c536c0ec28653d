"""Entities of the MCP memory file that are one thing."""

import json
import random

import pytest


def entity(name, *observations, kind="service"):
    return {"type": "entity", "name": name, "entityType": kind, "observations": list(observations)}


def relation(start, verb, end):
    return {"type": "relation", "from": start, "to": end, "relationType": verb}


def graph(tmp_path, *values):
    (path := tmp_path / "memory.jsonl").write_text("\n".join(map(json.dumps, values)))
    return path


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


TWINS = [
    entity("Harbor Mail Relay", "Written in Go"),
    entity("Mail Relay", "Listens on port 2525", "Written in Go"),
    entity("MailRelay", "Owned by Ines"),
    entity("Shop", "Sells sails"),
    entity("Shop", "Sells sails"),
    relation("Shop", "calls", "Mail Relay"),
    relation("Shop", "calls", "MailRelay"),
    relation("MailRelay", "reports to", "Shop"),
]


def test_twins_are_merged_with_their_relations_and_parted_to_the_byte(agent, tmp_path):
    before = (path := graph(tmp_path, *TWINS)).read_bytes()
    assert [(f.place, f.action) for f in sorted(agent.audit(path).findings, key=lambda f: f.place)] == [
        ("memory.jsonl:2", "review"),
        ("memory.jsonl:3", "review"),
        ("memory.jsonl:5", "certain"),
    ]
    report = agent.tend(path, apply=True, approved_by="ana")
    relay, *rest = read(path)
    assert {"Written in Go", "Listens on port 2525", "Owned by Ines"} < set(relay["observations"])
    assert len(relay["observations"]) == 5 and "Also recorded as MailRelay (service)" in relay["observations"]
    name = "Harbor Mail Relay"
    assert rest == [TWINS[3], relation("Shop", "calls", name), relation(name, "reports to", "Shop")]
    for id in report.undo:
        agent.undo(id)
    assert path.read_bytes() == before


@pytest.mark.parametrize("seed", range(4))
def test_merges_are_undone_in_any_order(agent, tmp_path, seed):
    before = (path := graph(tmp_path, *TWINS)).read_bytes()
    changes, order = [finding.change_id for finding in agent.tend(path).findings], random.Random(seed)
    for step in (lambda id: agent.approve(id, "ana"), agent.undo):
        assert all(step(id).done for id in order.sample(changes, len(changes)))
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "values",
    [
        [entity("Mercury", kind="planet"), entity("mercury", kind="project")],
        [entity("C++"), entity("C#"), entity("C")],
        [entity("Release 1 2"), entity("Release 12"), entity("Orders v1"), entity("Orders v2")],
        [entity("North Mail Relay"), entity("South Mail Relay"), entity("Mail Relay")],
        [entity("Spare Mail Relay"), entity("Mail Relay"), relation("Spare Mail Relay", "backs up", "Mail Relay")],
    ],
)
def test_look_alikes_stay_apart(agent, tmp_path, values):
    assert agent.audit(graph(tmp_path, *values)).findings == []


def test_a_passing_observation_goes_and_its_entity_stays(agent, tmp_path):
    before = (path := graph(tmp_path, entity("Shop", "Sells sails", "Currently running with PID 4410"))).read_bytes()
    report = agent.tend(path, apply=True, approved_by="ana")
    assert [finding.kind for finding in report.findings] == ["passing_state"]
    assert read(path) == [entity("Shop", "Sells sails")]
    agent.undo(*report.undo)
    assert path.read_bytes() == before


def as_a_fork(value):
    """It writes `_type`, and stamps each observation."""
    stamped = [{"text": text, "timestamp": "2026-01-05T09:00:00.000Z"} for text in value.get("observations", ())]
    own = {key: stamped if key == "observations" else field for key, field in value.items() if key != "type"}
    return own | {"_type": value["type"], "_savedAt": "2026-02-01T10:00:00.000Z"}


def test_a_fork_with_stamped_observations_is_tended_in_its_own_form_and_undone_to_the_byte(agent, tmp_path):
    vault = entity("Vault", "The login has DB_PASSWORD=Zq7r7Tk2mWx9vB4n", "Kept in Oslo", "Kept in Oslo")
    before = (path := graph(tmp_path, *map(as_a_fork, [vault, *TWINS]))).read_bytes()
    report = agent.tend(path, apply=True, approved_by="ana")
    assert (report.counts["duplicate_entity"], report.counts["secret"], report.counts["duplicate"]) == (3, 1, 1)
    vault, relay, *rest = read(path)
    assert [list(one) for one in vault["observations"]] == [["text", "timestamp"]] * 2
    assert "Zq7r7" not in path.read_text() and vault["observations"][0]["text"].startswith("The login has")
    texts = [one["text"] for one in relay["observations"]]
    assert len(texts) == 5 and {"Owned by Ines", "Also recorded as MailRelay (service)"} < set(texts)
    assert rest[1] == as_a_fork(relation("Shop", "calls", "Harbor Mail Relay"))
    for id in report.undo:
        agent.undo(id)
    assert path.read_bytes() == before


def test_a_second_record_with_a_version_of_its_own_is_not_dropped(agent, tmp_path):
    records = [entity("Relay", "Sends mail") | {"version": version} for version in ("2.1", "3.0")]
    agent.tend(path := graph(tmp_path, *records), apply=True)
    assert [record["version"] for record in read(path)] == ["2.1", "3.0"]


def test_an_observation_with_fields_of_its_own_goes_only_with_a_person(agent, tmp_path):
    copies = [{"content": "Sells sails", "source": name} for name in ("a call", "the site")]
    assert [finding.action for finding in agent.audit(graph(tmp_path, entity("Shop", *copies))).findings] == ["review"]
