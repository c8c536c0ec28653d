"""Entity merges on AutoFJ's names and on nicknames. Usage: python benchmarks/entities.py DATA_FOLDER"""

import csv
import random

from common import agent_with, arguments, share

SURNAMES = "Okafor Lindqvist Moreau Tanaka Novak Haddad Petrov Silva Byrne Kowalski".split()


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def export_rows(memory_id, entity_id, name, kind, attributes):
    """As an export spells an entity, which loads far faster than one `add_entity` after another."""
    common = {"memory_id": memory_id, "recorded_at": "2026-01-01", "version": 1}
    yield common | {"id": entity_id, "text": name, "form": "entity", "data": {"name": name, "type": kind}}
    for attribute, value in attributes.items():
        claim = {"attribute": attribute, "value": value}
        yield common | {
            "id": f"{entity_id}-{attribute}",
            "text": name,
            "form": "value",
            "about": entity_id,
            "data": claim,
        }


def measure(memories, show):
    """Each memory is a list of (name, type, attributes, identity)."""
    duplicates, merged, proposed, identity, lines = 0, [], [], {}, []
    for number, entities in enumerate(memories):
        for *entity, who in entities:
            identity[entity_id := f"entity-{len(identity)}"] = who
            lines += export_rows(f"m{number}", entity_id, *entity)
        duplicates += len(entities) - len({who for *_, who in entities})
    with agent_with(lines, embedder=None, judge=None) as agent:
        for change in agent.changes(agent.refine(jobs="entities").run_id):
            if change.operation == "merge_entities":
                right = len({identity[target] for target in change.targets}) == 1
                (proposed if change.waits else merged).append(right)
                if show and not right:
                    print(change.describe())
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
    options = arguments(__doc__)
    data = options.data
    pairs = [(row["name1"], row["name2"]) for row in rows(data / "nicknames" / "names.csv")]
    results = {
        "AutoFJ": measure(map(autofj, sorted((data / "autofj").glob("*/"))), options.show),
        "Nicknames": measure(address_books(pairs), options.show),
    }
    print("| Set | Duplicates | Automatic merges that are right | Proposals that are right |\n|---|---|---|---|")
    for name, (duplicates, merged, proposed) in results.items():
        print(f"| {name} | {duplicates} | {share(merged)} | {share(proposed)} |")


if __name__ == "__main__":
    main()
