"""Tending the real Graphiti, on embedded Kuzu, with no key."""

import asyncio
import os
from datetime import UTC, datetime

os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"

import pytest
from fakes import FakeEmbedder
from graphiti_core import Graphiti
from graphiti_core.cross_encoder import CrossEncoderClient
from graphiti_core.driver.kuzu_driver import KuzuDriver
from graphiti_core.edges import EntityEdge
from graphiti_core.embedder import EmbedderClient
from graphiti_core.graph_queries import get_fulltext_indices
from graphiti_core.llm_client import LLMClient
from graphiti_core.nodes import EntityNode
from graphiti_core.search.search_filters import ComparisonOperator, DateFilter, SearchFilters
from updates import UPDATES

from memtend import MemAgent
from memtend.tending import GraphitiGraph, check_source
from memtend.tending.stores import graphiti as source

pytestmark = pytest.mark.filterwarnings("ignore:The Kuzu backend is deprecated")
JANUARY, MARCH, MAY = (datetime(2026, month, 1, tzinfo=UTC) for month in (1, 3, 5))
UNENDED = DateFilter(comparison_operator=ComparisonOperator.is_null)
CURRENT = SearchFilters(invalid_at=[[UNENDED]])


class Words(EmbedderClient):
    async def create(self, input_data):
        return FakeEmbedder().embed(list(input_data))[0].tolist()


class Unused(LLMClient, CrossEncoderClient):
    async def _generate_response(self, *_, **__):
        raise AssertionError("no model may be called")

    rank = _generate_response


class Graph:
    def __init__(self):
        self.driver = KuzuDriver()
        self.graphiti = Graphiti(
            graph_driver=self.driver, embedder=Words(), llm_client=Unused(None), cross_encoder=Unused(None)
        )

    def add(self, fact, valid_at, subject, target, group="g", **fields):
        async def add():
            ends = [EntityNode(uuid=f"{group}:{name}", name=name, group_id=group) for name in (subject, target)]
            for node in ends:
                await node.save(self.driver)
            links = {"source_node_uuid": ends[0].uuid, "target_node_uuid": ends[1].uuid, "name": "RELATES"}
            edge = EntityEdge(group_id=group, fact=fact, created_at=MAY, valid_at=valid_at, **links, **fields)
            await edge.generate_embedding(Words())
            await edge.save(self.driver)
            return edge.uuid

        return asyncio.run(add())

    def index(self):
        for query in get_fulltext_indices(self.driver.provider):
            asyncio.run(self.driver.execute_query(query))

    def search(self, query, group, filters=CURRENT):
        return [
            edge.fact for edge in asyncio.run(self.graphiti.search(query, group_ids=[group], search_filter=filters))
        ]

    def edges(self, *groups):
        found = asyncio.run(EntityEdge.get_by_group_ids(self.driver, list(groups or ["g"]), with_embeddings=True))
        return {edge.uuid: edge.model_dump() for edge in found}


@pytest.fixture
def graph():
    return Graph()


@pytest.fixture
def agent(db):
    with MemAgent(db=db) as agent:
        yield agent


def test_it_keeps_the_contract_across_pages(graph, monkeypatch):
    monkeypatch.setattr(source, "_PAGE", 2)
    for number in range(5):
        graph.add(f"Fact {number}.", JANUARY, "Ana", f"thing {number}", group=f"g{number % 2}")
    graph.add("Ended.", JANUARY, "Ana", "past", invalid_at=MARCH)
    graph.add("Yet to come.", datetime(2100, 1, 1, tzinfo=UTC), "Ana", "future")
    check_source(GraphitiGraph(graph.driver), expected=5)


def test_its_own_search_gives_the_current_fact_and_undo_brings_every_edge_back(graph, agent):
    groups = [f"g{number}" for number in range(len(UPDATES))]
    for group, (_, old, new) in zip(groups, UPDATES, strict=True):
        # The newer one is written first, so that only the validity times tell the order.
        graph.add(new, MARCH, "Ana", "new", group, episodes=["e2"])
        graph.add(old, JANUARY, "Ana", "old", group, episodes=["e1"], attributes={"confidence": 1})
    graph.add(UPDATES[0][1], JANUARY, "Ana", "old", "other")
    graph.index()
    before = graph.edges("other", *groups)

    report = asyncio.run(agent.aio.tend(graph.graphiti, apply=True))
    found = [graph.search(question, group) for group, (question, *_) in zip(groups, UPDATES, strict=True)]
    assert graph.search(UPDATES[0][0], "other") == [UPDATES[0][1]]
    ended = [edge for edge in graph.edges(*groups).values() if edge["expired_at"]]
    assert {edge["invalid_at"].replace(tzinfo=UTC) for edge in ended} == {MARCH}
    assert len(graph.search(UPDATES[-1][0], groups[-1], None)) == 2  # as the report's notice says

    assert not agent.undo(report.run_id).failures
    assert graph.edges("other", *groups) == before
    assert found == [[new] for *_, new in UPDATES]


def test_a_copy_goes_only_between_the_same_entities(graph, agent):
    first = graph.add("Ana introduced Bo to Cy.", JANUARY, "Ana", "Bo")
    graph.add("Ana introduced Bo to Cy.", MARCH, "Ana", "Bo")
    graph.add("Ana introduced Bo to Cy.", MARCH, "Ana", "Cy")
    agent.tend(graph.graphiti, apply=True, approved_by="Ana")
    ended = {id: edge["invalid_at"].replace(tzinfo=UTC) for id, edge in graph.edges().items() if edge["invalid_at"]}
    assert ended == {first: MARCH}


@pytest.mark.parametrize(("subject", "valid_at"), [("another Ana", MARCH), ("Ana", None)])
def test_an_update_waits_if_its_entity_or_its_time_is_unsure(graph, agent, subject, valid_at):
    _, old, new = UPDATES[0]
    graph.add(old, JANUARY, "Ana", "old")
    graph.add(new, valid_at, subject, "new")
    before = graph.edges()
    assert [finding.action for finding in agent.tend(graph.graphiti, apply=True).findings] == ["review"]
    assert graph.edges() == before


def test_an_empty_graph_has_no_notes(graph, agent):
    assert agent.audit(graph.graphiti).notes == 0
