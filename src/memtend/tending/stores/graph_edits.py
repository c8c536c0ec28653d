"""Merges two entities of the MCP memory file, with their relations, and parts them again."""

import json
from typing import TYPE_CHECKING, Any

from memtend.records.note import DEFAULT_MEMORY
from memtend.tending.source import Record, RecordConflict
from memtend.tending.stores.graph_forms import type_of, written_like
from memtend.tending.stores.layout import Slot
from memtend.tending.stores.planned import Planned

if TYPE_CHECKING:
    from memtend.tending.stores.mcp_file import Entity, Graph


def locate(graph: "Graph", planned: Planned) -> Record | None:
    if planned.action == "observations":
        found = [graph.records[id] for id in planned.where if id in graph.records]
        parts = [[record.id, record.original["layout"], record.original["texts"]] for record in found]
        text = "\n".join(record.text for record in found)
        return planned.record(text, DEFAULT_MEMORY, observations=parts) if len(found) == len(planned.where) else None
    gone, kept = (graph.entity(key) for key in planned.where)
    if not (gone and kept and kept.key in graph.layouts):
        return None
    graph.render()
    there = {json.dumps(json.loads(text)) for text in _observations(graph, kept)}
    added = [text for text in _observations(graph, gone) if json.dumps(json.loads(text)) not in there]
    if (gone.name, gone.type) != (kept.name, kept.type):
        others = (one for entity in (gone, kept, *graph.entities) for one in entity.value.get("observations", ()))
        alias = written_like(next(others, ""), f"Also recorded as {gone.name} ({gone.type})")
        added += [alias] * (json.dumps(json.loads(alias)) not in there)
    return planned.record(
        f"{gone.name} ({gone.type})",
        DEFAULT_MEMORY,
        keys=list(planned.where),
        texts=[gone.slot.text],
        added=added,
        relations=[[slot.text, new] for slot, new in _relations(graph, gone, kept)],
    )


def make(graph: "Graph", record: Record) -> list[str]:
    """Returns the ids of the records that went."""
    if parts := record.original.get("observations"):
        for id, layout, _ in parts:
            graph.layouts[layout].remove(id)
        return [id for id, _, _ in parts]
    gone, kept = (graph.entity(key) for key in record.original["keys"])
    assert gone and kept
    lines, went = graph.layouts[""], list(gone.observations)
    for number, (slot, new) in enumerate(_relations(graph, gone, kept)):
        went.append(slot.owner or "")
        for renamed in lines.substitute(f"{record.id}/{number}", [slot], [new] if new else []):
            renamed.mark = graph.mark_of(json.loads(new or ""))
    lines.substitute(record.id, [gone.slot], [])
    graph.layouts[kept.key].append(record.original["added"])
    return went


def take_back(graph: "Graph", record: Record) -> None:
    if parts := record.original.get("observations"):
        if any(layout not in graph.layouts for _, layout, _ in parts):
            raise RecordConflict("the entity that it belonged to was deleted")
        for id, layout, texts in parts:
            graph.layouts[layout].put_back(id, texts)
        return
    lines, relations = graph.layouts[""], record.original["relations"]
    renamed = [_last(lines.slots, new) for _, new in relations if new]
    if not all(renamed):
        raise RecordConflict("one of its relations was edited or removed after the merge")
    lines.drop([slot for slot in renamed if slot])
    for number, (old, _) in enumerate(relations):
        lines.put_back(f"{record.id}/{number}", [old])
    lines.put_back(record.id, record.original["texts"])
    if layout := graph.layouts.get(record.original["keys"][1]):
        layout.drop([slot for text in record.original["added"] if (slot := _last(layout.slots, text))])


def _last(slots: list[Slot], text: str) -> Slot | None:
    """By its value, since the server writes the file anew in its own way."""
    value = json.loads(text)
    return next((slot for slot in reversed(slots) if slot.text and json.loads(slot.text) == value), None)


def _observations(graph: "Graph", entity: "Entity") -> list[str]:
    layout = graph.layouts.get(entity.key)
    return list(dict.fromkeys(slot.text for slot in layout.slots if slot.text)) if layout else []


def _relations(graph: "Graph", gone: "Entity", kept: "Entity") -> list[tuple[Slot, str | None]]:
    """Those that name `gone`, each with what it becomes: nothing, if that is there already."""
    if any(other is not gone and other.name == gone.name and other.slot.text for other in graph.entities):
        return []
    values = ((slot, json.loads(slot.text)) for slot in graph.layouts[""].slots if slot.text)
    relations = [(slot, value) for slot, value in values if type_of(value) == "relation"]
    known, found = [_ends(value) for _, value in relations], []
    for slot, value in relations:
        if gone.name in (value["from"], value["to"]):
            new = value | {end: kept.name for end in ("from", "to") if value[end] == gone.name}
            spacing = (", ", ": ") if '": ' in (slot.text or "") else (",", ":")
            found.append(
                (slot, None if _ends(new) in known else json.dumps(new, ensure_ascii=False, separators=spacing))
            )
            known.append(_ends(new))
    return found


def _ends(relation: dict[str, Any]) -> tuple[str, str, str]:
    return relation["from"], relation["relationType"], relation["to"]
