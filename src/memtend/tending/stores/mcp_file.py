"""The file of the MCP memory server, or of a fork. A note is an observation or a relation."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from memtend.errors import InputError, NotFoundError
from memtend.records.index import digest
from memtend.tending.source import Notice, Record, RecordConflict
from memtend.tending.stores import graph_edits, graph_forms
from memtend.tending.stores.files import Document, FileSource
from memtend.tending.stores.graph_forms import PUNCTUATION, SPACE, Span, own_fields, spans, type_of, words_of
from memtend.tending.stores.layout import Layout, Saved, Slot, mark
from memtend.tending.stores.planned import Planned

_RELATION = ("from", "relationType", "to")
_OWN_FIELDS = "it has fields of its own"


@dataclass(frozen=True, eq=False)
class Entity:
    key: str
    """Of its layout. Records of one name are numbered, and keep their numbers when one is merged away."""
    value: Mapping[str, Any]
    line: int
    slot: Slot
    observations: list[str] = field(default_factory=list)
    """Their ids."""

    @property
    def name(self) -> str:
        return str(self.value["name"])

    @property
    def type(self) -> str:
        return str(self.value.get("entityType", ""))

    @property
    def said(self) -> list[Any]:
        """Its observations, without their stamps."""
        return [one if own_fields(one) else words_of(one) or one for one in self.value.get("observations", ())]


def _stem(entity: str, observation: str) -> str:
    return f"mcp-{digest(entity, repr(observation))[:12]}"


class Graph(Document):
    def __init__(self, file: str, text: str, saved: Mapping[str, Saved]) -> None:
        self._file, self._text, self._saved = file, text, saved
        self._start = text[: graph_forms.past(SPACE, text, 0)]
        self._entities: list[tuple[Slot, str, Layout, str]] = []
        self.entities: list[Entity] = []
        self.records, self.layouts = {}, {}
        self.run_together: list[str] = []
        slots, relations, entities = [], [], {}
        line, counted = 1, 0
        for span in spans(text, 0, SPACE):
            line, counted = line + text.count("\n", counted, span.start), span.start
            value, glue = span.value, text[span.end : span.next]
            if not isinstance(value, dict) or type_of(value) is None:
                raise InputError(
                    f'line {line}: the server keeps one object to a line, each with a "type", and no array'
                )
            is_last = span.next == len(text)
            slot = Slot(self.mark_of(value), text[span.start : span.end], glue or (None if is_last else ""))
            slots.append(slot)
            if not is_last and "\n" not in glue and "\r" not in glue:
                self.run_together.append(f"{file}:{line}")
            if type_of(value) == "entity":
                entities[id(slot)] = span, line
            elif type_of(value) == "relation":
                if not all(isinstance(value.get(key), str) for key in _RELATION):
                    raise InputError(f"line {line}: a relation needs from, to and relationType")
                relations.append((value, slot, line))
        self.layouts[""] = Layout(slots, saved.get("", []), "\r\n" if "\r\n" in text else "\n")
        numbers: Counter[str] = Counter()
        for slot in self.layouts[""].slots:
            numbers[slot.mark] += 1
            if id(slot) in entities:
                self._add_entity(*entities[id(slot)], slot, numbers[slot.mark])
        self._add_relations(relations)
        self.relations = {slot.owner or "": value for value, slot, _ in relations}
        """By their ids."""

    @staticmethod
    def mark_of(value: Mapping[str, Any]) -> str:
        return mark(type_of(value), *(value.get(key) for key in ("name", *_RELATION)))

    def relations_of(self, name: str) -> list[str]:
        return [id for id, value in self.relations.items() if name in (value["from"], value["to"])]

    def entity(self, key: str) -> Entity | None:
        return next((entity for entity in self.entities if entity.key == key and entity.slot.text), None)

    def locate(self, planned: Planned) -> Record | None:
        return graph_edits.locate(self, planned)

    def make(self, record: Record) -> list[str]:
        return graph_edits.make(self, record)

    def take_back(self, record: Record) -> None:
        graph_edits.take_back(self, record)

    def _add_entity(self, span: Span, line: int, slot: Slot, number: int) -> None:
        name, observations = span.value.get("name"), span.value.get("observations", [])
        if not isinstance(name, str) or not isinstance(observations, list):
            raise InputError(f"line {line}: an entity needs a name and a list of observations")
        key, text = digest(name, number), self._text
        self.entities.append(entity := Entity(key, span.value, line, slot))
        if "observations" not in span.value:
            return
        array = graph_forms.member(text, span.start, "observations")
        items = list(spans(text, array.start + 1, PUNCTUATION))
        slots = [Slot(mark(text[i.start : i.end]), text[i.start : i.end], text[i.end : i.next]) for i in items]
        first = array.start + 1
        last = items[-1].end if items else first
        spaced = [Slot("", "", text[first : items[0].start] if items else ""), *slots]  # the space before the first
        if items or self._saved.get(key):
            spaced[-1].glue = None
        layout = self.layouts[key] = Layout(spaced, self._saved.get(key, []), ",", closed=True)
        self._entities.append((slot, text[span.start : first], layout, text[last : span.end]))
        read = ((words_of(item.value), item.value, own) for item, own in zip(items, slots, strict=True))
        notes = [(words, value, own) for words, value, own in read if words is not None]
        ids = layout.name([(_stem(key, words), [own]) for words, _, own in notes])
        entity.observations.extend(ids)
        # An observation seldom names its entity, so it is compared with that entity's only.
        common = {"category": digest(name), "under": name, "place": f"{self._file}:{line} {name}"}
        for record_id, (words, value, own) in zip(ids, notes, strict=True):
            hold = _OWN_FIELDS if own_fields(value) else ""
            self._add(record_id, words, key, own, at=graph_forms.time_of(value), hold=hold, **common)

    def _add_relations(self, relations: list[tuple[dict[str, Any], Slot, int]]) -> None:
        ids = self.layouts[""].name([(f"mcp-{slot.mark}", [slot]) for _, slot, _ in relations])
        for record_id, (value, slot, line) in zip(ids, relations, strict=True):
            verb = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", value["relationType"]).lower()
            self._add(
                record_id,
                f"{value['from']} {verb} {value['to']}",
                "",
                slot,
                category=digest("relation", value["from"]),
                context=digest(value["to"]),  # two ends that read alike are still two entities
                terse=True,
                hold=_OWN_FIELDS if value.keys() - {"type", "_type", "_savedAt", *_RELATION} else "",
                place=f"{self._file}:{line}",
            )

    def _add(self, record_id: str, text: str, layout: str, slot: Slot, **fields: Any) -> None:
        original = {"file": self._file, "layout": layout, "texts": [slot.text]}
        self.records[record_id] = Record(record_id, text, original=original, **fields)

    def render(self) -> str:
        for slot, head, observations, tail in self._entities:
            slot.text = slot.text and head + observations.render() + tail
        return self._start + self.layouts[""].render()


class McpMemoryFile(FileSource[Graph]):
    def __init__(
        self, path: str | os.PathLike[str], *, encoding: str = "utf-8", repo: str | os.PathLike[str] | None = None
    ) -> None:
        self._path = Path(path).resolve()
        if not self._path.is_file():
            raise NotFoundError(f"there is no file {path}")
        super().__init__(self._path.parent, encoding, repo)
        self.name = f"MCP memory file {self._path}"

    def files(self) -> list[str]:
        return [self._path.name]

    def parse(self, file: str, text: str, saved: Mapping[str, Saved]) -> Graph:
        try:
            return Graph(file, text, saved)
        except json.JSONDecodeError as error:
            problem = f"line {error.lineno}: is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        except RecursionError:
            problem = "is nested too deeply"
        except UnicodeError:
            problem = "a name holds half of a surrogate pair, which is not text"
        except ValueError as error:
            problem = str(error)
        raise InputError(f"{self._path}: {problem}")

    def rewritten(self, record: Record, text: str) -> Record:
        if not (entity := record.original["layout"]):
            raise RecordConflict("a relation has no text to rewrite")
        original = {**record.original, "texts": [graph_forms.reworded(record.original["texts"][0], text)]}
        return replace(record, id=f"{_stem(entity, text)}-{mark(record.id)}", text=text, original=original)

    def notices(self) -> Iterator[Notice]:
        if lines := tuple(dict.fromkeys(line for graph in self.documents.values() for line in graph.run_together)):
            message = "several objects share a line; all were read, but the server needs a line break between them"
            yield Notice("corrupt_line", message, lines)
