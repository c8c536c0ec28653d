"""The backbone in torch, with low-rank adapters and a head for our own question."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from memtend.models import deberta
from memtend.models.deberta import HEADS, LAYERS, LINEARS, NORMS, WIDTH
from memtend.models.relation_model import Label

RANK, GAIN = 32, 1.5
FIRST_ADAPTED = 2  # the layers below it need no backward pass
_CONTRADICTION, _ENTAILMENT, _NEUTRAL = range(3)
_STARTS_AS = {
    Label.BOTH_HOLD: _NEUTRAL,
    Label.SAME: _ENTAILMENT,
    Label.FIRST_COVERS: _ENTAILMENT,
    Label.SECOND_COVERS: _NEUTRAL,
    Label.FIRST_ENDS: _CONTRADICTION,
    Label.SECOND_ENDS: _CONTRADICTION,
    Label.ENDS_PART: _CONTRADICTION,
}


class Item(Protocol):
    ids: list[int]


class Network(nn.Module):
    def __init__(
        self, path: Path, starts_as: Sequence[int] = (), rank: int = RANK, first_adapted: int = FIRST_ADAPTED
    ) -> None:
        """`starts_as` gives the publisher's label that each output starts from, for another question than `Label`."""
        super().__init__()
        self._first_adapted = first_adapted
        with deberta.open_weights(path) as stored:
            self._stored = {name: torch.from_numpy(stored.get_tensor(name)) for name in stored.keys()}  # noqa: SIM118
            self._positions = torch.from_numpy(deberta.position_table(stored))
        own = {name: self._stored[name].clone() for name in ("pooler.dense.weight", "pooler.dense.bias")}
        rows = list(starts_as) or [_STARTS_AS[label] for label in Label]
        own |= {name: self._stored[name][rows] / 2 for name in ("classifier.weight", "classifier.bias")}
        for layer in range(first_adapted, LAYERS):
            for part in LINEARS:
                outputs, inputs = self._pair(deberta.stored_name(layer, part))[0].shape
                own[f"{layer}.{part}.down"] = torch.empty(rank, inputs).uniform_(-1, 1) / inputs**0.5
                own[f"{layer}.{part}.up"] = torch.zeros(outputs, rank)
        self.own = {name: nn.Parameter(value) for name, value in own.items()}
        self._registered = nn.ParameterList(self.own.values())

    def trained(self) -> dict[str, Tensor]:
        """What ships."""
        return {name: (p.detach() * (GAIN if name.endswith(".up") else 1)).half() for name, p in self.own.items()}

    def go_on_from(self, trained: dict[str, Tensor]) -> None:
        for name, value in trained.items():
            self.own[name].data = value.float() / (GAIN if name.endswith(".up") else 1)

    def read(self, batch: Sequence[Item]) -> Tensor:
        """The logits."""
        ids = nn.utils.rnn.pad_sequence([torch.tensor(item.ids) for item in batch], batch_first=True)
        return self(ids, (ids != 0).float())

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self._norm(self._stored[deberta.WORDS][ids], "deberta.embeddings.LayerNorm")
        padding = (1.0 - mask[:, None, None]) * -1e9
        tables = [self._positions[torch.from_numpy(rows)] for rows in deberta.position_rows(ids.shape[1])]
        for layer in range(LAYERS):
            states = self._layer(layer, states, padding, *tables)
        pooled = functional.linear(states[:, 0], self.own["pooler.dense.weight"], self.own["pooler.dense.bias"])
        return functional.linear(functional.gelu(pooled), self.own["classifier.weight"], self.own["classifier.bias"])

    def _layer(self, layer: int, states: Tensor, padding: Tensor, for_keys: Tensor, for_queries: Tensor) -> Tensor:
        query, key, value = (_heads(self._linear(layer, part, states)) for part in ("query", "key", "value"))
        to_positions = _by_offset(query @ _heads(self._linear(layer, "key", for_keys)).mT)
        from_positions = _by_offset(key @ _heads(self._linear(layer, "query", for_queries)).mT).mT
        scores = (query @ key.mT + to_positions + from_positions) * deberta.SCALE + padding
        attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        if layer == LAYERS - 1:  # only the first token is read
            states, attended = states[:, :1], attended[:, :1]
        mixed, narrowed = (deberta.stored_name(layer, part) for part in NORMS)
        states = self._norm(states + self._linear(layer, "mix", attended), mixed)
        wide = functional.gelu(self._linear(layer, "widen", states))
        return self._norm(states + self._linear(layer, "narrow", wide), narrowed)

    def _linear(self, layer: int, part: str, inputs: Tensor) -> Tensor:
        flat = inputs.flatten(0, -2)
        outputs = functional.linear(flat, *self._pair(deberta.stored_name(layer, part)))
        if layer >= self._first_adapted:
            down, up = self.own[f"{layer}.{part}.down"], self.own[f"{layer}.{part}.up"]
            outputs = outputs.addmm_(flat @ down.T, up.T, alpha=GAIN)
        return outputs.unflatten(0, inputs.shape[:-1])

    def _norm(self, states: Tensor, name: str) -> Tensor:
        return functional.layer_norm(states, (WIDTH,), *self._pair(name), eps=1e-7)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._stored[f"{name}.weight"], self._stored[f"{name}.bias"]


def _heads(states: Tensor) -> Tensor:
    return states.unflatten(-1, (HEADS, -1)).transpose(-2, -3)


def _by_offset(scores: Tensor) -> Tensor:
    """From a column for each offset to a column for each token, by reading the rows one place shorter."""
    length = scores.shape[-2]
    return scores.flatten(-2)[..., length - 1 : -1].unflatten(-1, (length, 2 * length - 1))[..., :length]
