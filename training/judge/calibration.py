"""Fits how the two readings of a pair are joined, on memories that the network has not seen."""

import torch
from items import Item, losses_of
from network import Network
from torch import Tensor

from memtend.models.relation_model import LEAST_SHARE, TURNED, Label

BATCH = 64
PULL = 0.02  # towards the plain mean of the two readings


def joining_for(network: Network, items: list[Item]) -> Tensor:
    items = sorted(items, key=lambda item: len(item.ids))
    return fitted(_shares(network, items), _shares(network, [item.turned() for item in items]), items)


def fitted(forward: Tensor, turned: Tensor, items: list[Item]) -> Tensor:
    """A row for each label's log probability, and a last row of offsets."""
    mean = torch.eye(len(Label) + 1, len(Label)) / 2
    joining = mean.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([joining], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        one, other = ((reading + LEAST_SHARE).log() @ joining[:-1] + joining[-1] for reading in (forward, turned))
        total = losses_of(one + other[:, TURNED], items).mean() + PULL * (joining - mean)[:-1].square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return joining.detach()


@torch.no_grad()
def _shares(network: Network, items: list[Item]) -> Tensor:
    return torch.cat([network.read(items[start : start + BATCH]) for start in range(0, len(items), BATCH)]).softmax(-1)
