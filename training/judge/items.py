"""Examples as tokens, in either order."""

import math
from dataclasses import dataclass

import torch
from tokenizers import CompiledTokenizer
from torch import Tensor

from examples import Example
from memtend.models.relation_model import MOST_TOKENS, TURNED, Label


@dataclass
class Item:
    ids: list[int]
    other_way: list[int]
    right: list[bool]
    loss: float

    def turned(self) -> "Item":
        return Item(self.other_way, self.ids, [self.right[label] for label in TURNED], self.loss)


def items_of(examples: list[Example], tokenizer: CompiledTokenizer, skim: bool) -> list[Item]:
    """With `skim`, neighbours by chance count as easy until they have been read."""
    ways = [(e.first, e.second) for e in examples], [(e.second, e.first) for e in examples]
    encoded = (tokenizer.encode_batch(way, padding=None, truncation=None, encode_special_tokens=True) for way in ways)
    return [
        Item(
            list(one.ids),
            list(other.ids),
            [label in example.labels for label in Label],
            0 if skim and example.by_chance else math.inf,
        )
        for example, one, other in zip(examples, *encoded, strict=True)
        if len(one) <= MOST_TOKENS
    ]


def losses_of(logits: Tensor, batch: list[Item]) -> Tensor:
    """Where several labels may be right, their probabilities add up."""
    right = torch.tensor([item.right for item in batch])
    return -logits.log_softmax(-1).masked_fill(~right, -1e4).logsumexp(-1)
