"""Trains the classifier of a document's lines: `python -m training.line_roles`.

Each text file here holds model-written examples of one role, as "heading :: line", or in sections/ as lines under a
"# heading". Those in crossed/ are put together, so that the same subject appears in every role: "CSV export" under
"Next steps", and "Added CSV export" under "Backend".
"""

from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from memtend.models.line_roles import WEIGHTS, as_read, placed_vectors
from training.classifier import Example, held_out, save, train, vectors_of

_HERE = Path(__file__).parent
_EACH = 4  # examples of a crossed heading or wording
_CROSSED_WEIGHT = 0.5


def lines(name: str) -> list[str]:
    return [line for line in (_HERE / f"{name}.txt").read_text("utf-8").splitlines() if line]


def sections(role: str) -> Iterator[tuple[str, str]]:
    heading = ""
    for line in lines(f"sections/{role}"):
        if line.startswith("# "):
            heading = line[2:]
        else:
            yield heading, line


def placed_lines() -> Iterator[tuple[str, str, str, str, float]]:
    """The heading, the line, its role, the group that it is held out with, and its weight."""
    for role in ("lasting", "passing", "done", "open"):
        yield from ((*line.rpartition(" :: ")[::2], role, "", 1) for line in lines(role))
        yield from ((heading, line, role, f"# {heading}", 1) for heading, line in sections(role))
    subjects, headings = cycle(lines("crossed/neutral-lines")), cycle(lines("crossed/neutral-headings"))
    for role in ("lasting", "done", "open"):
        for heading in lines(f"crossed/{role}-headings"):
            for number, line in enumerate(islice(subjects, _EACH)):
                yield heading, "✅ " * (role != "open" and number == 0) + line, role, heading, _CROSSED_WEIGHT
        for wording in lines(f"crossed/{role}-wordings"):
            for line in islice(subjects, _EACH):
                inside = line[0].lower() + line[1:] if line[1].islower() and not wording.startswith("{") else line
                yield next(headings), wording.format(inside), role, wording, _CROSSED_WEIGHT


if __name__ == "__main__":
    rows = list(placed_lines())
    places = {as_read(under, text): (under, text) for under, text, *_ in rows}
    examples = [Example(as_read(u, t), (role,), weight, group) for u, t, role, group, weight in rows]

    def placed(texts):
        headings, own = zip(*(places[text] for text in texts), strict=True)
        return placed_vectors(vectors_of(own), headings, vectors_of)

    options = {"penalty": 0.06, "vectors_of": placed}
    tested = [row for row in held_out(examples, **options) if row[0].weight == 1]
    right = Counter(head for e, *heads in tested for head, p in enumerate(heads) if max(p, key=p.get) in e.labels)
    print(f"Of {len(tested)} written lines held out, {right[0]} are right with the vector and {right[1]} without.")
    save(train(examples, **options), WEIGHTS)
