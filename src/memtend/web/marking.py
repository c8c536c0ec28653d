"""Marks the words in which two texts differ."""

import re
from difflib import SequenceMatcher

Span = tuple[str, bool]
"""A piece of text, and whether it differs."""
# Scripts without spaces are compared letter by letter.
_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:['’.,]\w+)*|\S")
_MOST_TOKENS = 400  # the comparison is quadratic


def differences(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """Both texts in spans, which join to the text exactly as it was given."""
    left, right = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    words = [token[0].casefold() for token in left], [token[0].casefold() for token in right]
    stretches = _differing(*words)
    return (
        _spans(old, [left[start:end] for start, end, _, _ in stretches]),
        _spans(new, [right[start:end] for _, _, start, end in stretches]),
    )


def _differing(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_TOKENS:
        return [(head, head + len(old), head, head + len(new))]
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(head + a, head + b, head + c, head + d) for step, a, b, c, d in steps if step != "equal"]


def _shared_start(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _spans(text: str, stretches: list[list[re.Match[str]]]) -> list[Span]:
    spans, at = [], 0
    for tokens in filter(None, stretches):
        start, end = tokens[0].start(), tokens[-1].end()
        spans += [(text[at:start], False), (text[start:end], True)]
        at = end
    return [span for span in [*spans, (text[at:], False)] if span[0]]
