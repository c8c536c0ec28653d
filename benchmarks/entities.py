"""Entity merges on AutoFJ's names and on nicknames. Usage: python benchmarks/entities.py DATA_FOLDER"""

import csv
import random
import tempfile
from pathlib import Path

from common import arguments, share

from memtend import MemAgent

SURNAMES = "Okafor Lindqvist Moreau Tanaka Novak Haddad Petrov Silva Byrne Kowalski".split()


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def measure(memories):
    """Each memory is a list of (name, type, attributes, identity). Counts pairs that are one, and the changes."""
    duplicates, merged, proposed = 0, [], []
    with tempfile.TemporaryDirectory() as folder, MemAgent(db=Path(folder, "m.db"), embedder=None, judge=None) as agent:
        identity = {}
        for number, entities in enumerate(memories):
            for name, kind, attributes, who in entities:
                identity[agent.add_entity(name, f"m{number}", type=kind, attributes=attributes).id] = who
            duplicates += len(entities) - len({who for *_, who in entities})
        for change in agent.changes(agent.refine(jobs="entities").run_id):
            if change.operation == "merge_entities":
                (proposed if change.waits else merged).append(len({identity[i] for i in change.targets}) == 1)
    return duplicates, merged, proposed


def autofj(folder):
    """Names alone: both tables of a domain go into one memory."""
    same = {row["id_r"]: row["id_l"] for row in rows(folder / "gt.csv")}
    left = [(row["title"], folder.name, {}, row["id"]) for row in rows(folder / "left.csv")]
    right = [(r["title"], folder.name, {}, same.get(r["id"], f"r{r['id']}")) for r in rows(folder / "right.csv")]
    return left + right


def address_books(pairs, seed=0):
    """Of 40 people with ten surnames and eight employers, half are entered again under a nickname.

    Another five are strangers: one of the forty's surname and a nickname of theirs, with facts of their own.
    """
    chance = random.Random(seed)

    def facts():
        known = {"employer": f"Firm {chance.randrange(8)}", "city": f"Town {chance.randrange(8)}"}
        return known | {"birth_year": chance.randrange(1950, 2005)}

    def some(known):
        return dict(chance.sample(sorted(known.items()), chance.randint(1, 3)))

    for _ in range(40):
        book = []
        for who, (formal, nick) in enumerate(chance.sample(pairs, 40)):
            surname, known = chance.choice(SURNAMES), facts()
            book.append((f"{formal} {surname}".title(), "person", some(known), who))
            if who < 25:
                again = (some(known), who) if who < 20 else (some(facts()), f"stranger {who}")
                book.append((f"{nick} {surname}".title(), "person", *again))
        yield book


def main():
    data = arguments(__doc__).data
    pairs = [(row["name1"], row["name2"]) for row in rows(data / "nicknames" / "names.csv")]
    results = {
        "AutoFJ": measure(autofj(folder) for folder in sorted((data / "autofj").iterdir()) if folder.is_dir()),
        "Nicknames": measure(address_books(pairs)),
    }
    print("| Set | Duplicates | Automatic merges that are right | Proposals that are right |\n|---|---|---|---|")
    for name, (duplicates, merged, proposed) in results.items():
        print(f"| {name} | {duplicates} | {share(merged)} | {share(proposed)} |")


if __name__ == "__main__":
    main()
