"""Trains the classifier of a document's lines: `python -m training.line_roles`.

Each text file here holds model-written examples of one role, as "heading :: line".
"""

from collections import Counter
from pathlib import Path

from memtend.tending.rot.roles import WEIGHTS, placed_vectors
from training.classifier import Example, held_out, save, train, vectors_of


def examples() -> list[Example]:
    files = sorted(Path(__file__).parent.glob("*.txt"))
    return [Example(line, (file.stem,)) for file in files for line in file.read_text("utf-8").splitlines() if line]


def placed(texts):
    return placed_vectors([text.rpartition(" :: ")[::2] for text in texts], vectors_of)


if __name__ == "__main__":
    options = {"penalty": 0.02, "vectors_of": placed}
    tested = held_out(examples(), **options)
    right = Counter(head for e, *heads in tested for head, p in enumerate(heads) if max(p, key=p.get) in e.labels)
    print(f"Of {len(tested)} held out, {right[0]} are right with the vector and {right[1]} without.")
    save(train(examples(), **options), WEIGHTS)
