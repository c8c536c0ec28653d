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
