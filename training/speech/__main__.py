"""Trains the classifiers that read what people say: `python -m training.speech`. With `--report`, only tests them.

`sentences/` and `answers/` hold one file for each label and one example on a line. All of it is model-written and
model-labelled. Examples are also put together from these, since a fact counts or not by what stands around it.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memtend.language.speech.cutting import cut
from memtend.language.speech.sorts import ANSWERS_FILE, CUES_FILE, GROUPS, SENTENCES_FILE
from training.classifier import Example, held_out, save, train
from training.speech import cues
from training.speech.conversations import Writer

HERE = Path(__file__).parent
SEED = 16
OPTIONS = {"grammar": True, "least_count": 3, "steps": 70, "penalty": 0.04}
LASTING = GROUPS["lasting"]
LEAD_INS = "Actually, |btw |By the way, |Oh, and |Also, |ok so |Well, |FYI, |Hey, |So |Sorry, |Honestly, |hmm ".split(
    "|"
)
BRIDGES = (
    "That's interesting, and |Speaking of {}, |That makes sense, though |You know, |That reminds me, |Talking of {}, "
    "|You know, speaking of things like {}, |On the subject of {}, |That's a good point about {}, and |It's funny, "
    "|Thinking about {} makes me realise |On a completely different note, |Speaking of things that change, "
    "|All this talk of {} reminds me that |That's fascinating, but |Yes, and |It's a bit like {}; |Oh, "
).split("|")
TOPICS = (HERE / "topics.txt").read_text("utf-8").splitlines()
NAME = re.compile(r"(?<= (?:in|to|at) )(?!\w+(?:day|ish|ese|an|ch|ber|ry)\b)[A-Z][a-z]{3,}\b(?! [A-Z])")
NAMES = "Porto Lisbon Leeds Rome Oslo Denver Lagos Kyoto Perth Berlin Madrid Acme Google Siemens Tesco Hooli".split()
QUOTING = (
    "My friend said, {}|He told me, {}|She wrote {}|The email says {}|In my dream {}|In the story, {}|In the game, {}"
    "|My character says {}|It's not true that {}|People think {}|I lied that {}|{}, just kidding|{} lol jk|{} /s"
    "|{}, said my brother"
    "|{}, she wrote|{} (not really)|{}, in my dreams|{}, says the narrator|{}, or so my cousin claims"
).split("|")
FRAMING = (
    "Pretend {}|Imagine {}|Suppose {}|Let's say {}|Hypothetically, {}|Assume {}|Write a story where {}"
    "|For my novel: {}|Translate {} into Spanish|How do you say {} in French?|Write a bio that says {}|Fiction: {}"
).split("|")
SUPPOSING = "What if {}?|If {}, what then?|Is it true that {}?|Maybe {}, who knows|Did I say {}?".split("|")
FORGETTING = (
    "Forget that {}|Please forget that {}|forget i said {}|Don't remember that {}|Delete the note that {}".split("|")
)
KEEPING = "Remember that {}|Don't forget that {}|Just so you know, {}|I told you, {}|Seriously, {}|No joke, {}".split(
    "|"
)


def written(folder: str) -> dict[str, list[str]]:
    return {path.stem: path.read_text("utf-8").splitlines() for path in sorted((HERE / folder).glob("*.txt"))}


def _inside(text: str) -> str:
    text = text.rstrip(".!?")
    return text if text.startswith(("I ", "I'")) else text[0].lower() + text[1:]


def varied(example: Example, chance: random.Random) -> Example:
    """With other names and topics, so that none of them comes to stand for a label."""
    text = NAME.sub(lambda name: chance.choice(NAMES), example.text).replace("{}", chance.choice(TOPICS))
    return example._replace(text=text[0].upper() + text[1:] if example.text.startswith("{") else text)


def reworded(lines: dict[str, list[str]], chance: random.Random) -> Iterator[Example]:
    """Each line as it is, and as another person would type it. A rare label's lines weigh more."""
    for label, texts in lines.items():
        weight = min(max(120 / len(texts), 1), 2) ** 0.5
        for text in texts:
            example = Example(text, (label,), weight, text)
            other = varied(example, chance).text
            other = other.lower().rstrip(".!?") if text[0].isupper() else other[0].upper() + other[1:] + "."
            yield from (varied(example, chance) if "{}" in text else example, example._replace(text=other))
            yield from (varied(example, chance) for _ in range(3 * ("{}" in text)))
            talks = label in (*LASTING, *GROUPS["passing"])
            for _ in range(3 if "{}" in text else chance.random() < 0.35):
                opening = chance.choice(BRIDGES if talks and ("{}" in text or chance.random() < 0.5) else LEAD_INS)
                said = opening.format(chance.choice(TOPICS)) + _inside(text) + (text[-1] if text[-1] in "?!" else ".")
                yield varied(example._replace(text=said), chance)


def composed(lines: dict[str, list[str]], chance: random.Random) -> Iterator[Example]:
    """The same statements as the user's word, as somebody else's, and as no statement at all."""
    stated = [(text, label) for label in LASTING for text in lines[label] if "{}" not in text]
    own = [(text, label) for text, label in stated if text.startswith(("I ", "I'", "My ", "We ")) and len(text) < 50]
    asks = [text for text in lines["request"] if len(text) < 40 and text.isascii() and not text.startswith("I")]
    for patterns, labels, count in (
        (QUOTING, ("unreal",), 260),
        (FRAMING, ("material",), 160),
        (SUPPOSING, ("request",), 90),
        (FORGETTING, ("forget_topic",), 80),
        (KEEPING, None, 110),
    ):
        for text, label in chance.sample(own, count):
            yield Example(chance.choice(patterns).format(_inside(text)), labels or (label,), group=text)
    for label, count in (("material", 400), ("scene", 80), ("disclaimer", 120), ("fiction", 80), ("reality", 70)):
        for frame in chance.choices(lines[label], k=count):
            parts = frame.rstrip(".?!:"), _inside(chance.choice(own)[0])
            text = ", ".join(parts[::-1]) if label == "disclaimer" else chance.choice((": ", ": ", ", ")).join(parts)
            yield Example(text, (label,), group=frame)
    for text, label in chance.sample(stated, 450):
        parts = chance.sample([_inside(text), _inside(chance.choice(asks))], 2)
        yield Example(", ".join(parts), (label,), group=text)
    for text in chance.sample(lines["request"], 350):
        opening = chance.choice(lines["smalltalk"] + asks).rstrip(".!?")
        yield Example(f"{opening}, {_inside(text)}{text[-1] * (text[-1] in '.?')}", ("request",), group=text)


def notes(chance: random.Random) -> Iterator[Example]:
    """The judge's training memories: all of their notes last, and those that end another tell of a change."""
    paths = sorted((HERE.parent / "memories").glob("life-*.txt")) + sorted(
        (HERE.parent / "memories").glob("code-*.txt")
    )
    lines = [line.split(" | ", 1) for path in paths for line in path.read_text("utf-8").splitlines() if " | " in line]
    for relations, text in chance.sample(lines, 1_500):
        yield Example(text, ("change", "event") if " ends " in relations else LASTING, 0.3)


def on_matters() -> Iterator[Example]:
    """The statements that teach `training/matters`."""
    for path in sorted((HERE.parent / "matters").glob("*.txt")):
        for line in re.findall(r"^- (.+)", path.read_text("utf-8"), re.M):
            yield from (Example(text, LASTING, 0.5) for text in line.split(" | ") if not re.search(r"[{(?]|User", text))


def own_words() -> Iterator[Example]:
    """Warm talk is full of stories, dreams and things that were made. Lasting or not, none of it is disowned."""
    for text in (HERE / "own_words.txt").read_text("utf-8").splitlines():
        yield Example(text, (*LASTING, *GROUPS["passing"]), 3)


def in_many_voices() -> Iterator[Example]:
    """Whole messages that each state something. One of several sentences need not, but none is disowned."""
    paths = (HERE / "voices/own" / name for name in ("many_voices.txt", "offhand.txt"))
    for line in (line for path in paths for line in path.read_text("utf-8").splitlines() if " >> " not in line):
        found = cut(line)[0]
        yield from (Example(s.text, LASTING + GROUPS["passing"] * (len(found) > 1), 2) for s in found)


def examples_of(lines: dict[str, list[str]]) -> list[Example]:
    chance = random.Random(SEED)
    put_together = [varied(example, chance) for example in composed(lines, random.Random(SEED))]
    return [
        *reworded(lines, random.Random(SEED)),
        *put_together,
        *notes(random.Random(SEED)),
        *on_matters(),
        *own_words(),
        *in_many_voices(),
    ]


def report(name: str, examples: list[Example], lines: set[str]) -> None:
    """On written lines alone, held out with all that was made from them."""
    group_of = {label: group for group, labels in GROUPS.items() for label in labels}
    right: Counter[tuple[str, int]] = Counter()
    for example, *heads in held_out(examples, **OPTIONS):
        if example.text in lines:
            group = group_of.get(example.labels[0], example.labels[0])
            right[group, 2] += 1
            for head, chances in enumerate(heads):
                sums: Counter[str] = Counter()
                for label, share in chances.items():
                    sums[group_of.get(label, label)] += share
                right[group, head] += sums.most_common(1)[0][0] == group
    print(f"\n| {name} | Held out | Right with vectors | From the text alone |\n|---|---|---|---|")
    for group in sorted({group for group, _ in right}):
        print(f"| {group} | {right[group, 2]} | {right[group, 0]} | {right[group, 1]} |")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--report", action="store_true", help="test on a fifth of the examples, and save nothing")
    reports = options.parse_args().report
    sentences, answers = written("sentences"), written("answers")
    replies = [
        Example(wording, (label,), group=text)
        for label, texts in answers.items()
        for text in texts
        for wording in (text, text.lower().rstrip(".!"))
    ]
    for path, lines, examples in (
        (SENTENCES_FILE, sentences, examples_of(sentences)),
        (ANSWERS_FILE, answers, replies),
    ):
        if reports:
            report(path.stem, examples, {text for texts in lines.values() for text in texts})
        else:
            save(train(examples, **OPTIONS), path)
            print(f"{path.name}: {len(examples)} examples, {path.stat().st_size // 1024} KB")
    if not reports:
        writer = Writer(sentences, SEED)
        talks = [*(talk for _ in range(3) for talk in writer.written()), *writer.composed()]
        save(cues.train(cues.cases(talks)), CUES_FILE)


if __name__ == "__main__":
    main()
