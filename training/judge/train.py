"""Trains the relation judge and writes its weights into the package. See docs/judge.md.

python training/judge/train.py
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from calibration import joining_for
from items import Item, items_of, losses_of
from network import Network
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from examples import BASE, HARD, LOOSE, Example, held_out_examples, training_examples
from memtend.models.embedder import OnnxEmbedder
from memtend.models.model_files import ModelFiles
from memtend.models.relation_model import JOINING, WEIGHTS, Label
from memtend.records.settings import Settings

SEED, BATCH, WARM_UP = 7, 32, 45
RATES = (8e-4, 6e-4, 5e-4, 3.5e-4, 1.5e-4, 0)
"""At the start of each epoch, and at the end."""
EASY_LOSS, EASY_SHARE = 0.03, 0.25


class Trainer:
    def __init__(self, files: ModelFiles) -> None:
        self.network = Network(files.weights())
        self._tokenizer = Tokenizer.from_file(files.path("tokenizer.json")).compile()
        self._optimizer = torch.optim.AdamW(self.network.parameters(), betas=(0.9, 0.98), weight_decay=0.02)
        self._random = random.Random(SEED)
        self._items: list[Item] = []
        self._steps = 0

    def add(self, examples: list[Example], skim: bool) -> None:
        items = items_of(examples, self._tokenizer, skim)
        self._items += [item.turned() if self._random.randrange(2) else item for item in items]
        print(f"{len(items)} more pairs, {sum(not item.right[Label.BOTH_HOLD] for item in items)} of them related")

    def epoch(self, number: int) -> None:
        batches, recent = self._batches(), []
        for step, batch in enumerate(batches):
            self._steps += 1
            rate = float(np.interp(number + step / len(batches), range(len(RATES)), RATES))
            self._optimizer.param_groups[0]["lr"] = rate * min(self._steps / WARM_UP, 1)
            recent.append(self._step(batch))
            if step % 100 == 99:
                print(f"epoch {number + 1}, batch {step + 1} of {len(batches)}: loss {np.mean(recent[-100:]):.3f}")
        self._items = [item.turned() for item in self._items]

    def calibrated(self, held_out: list[Example]) -> dict[str, torch.Tensor]:
        items = items_of(held_out, self._tokenizer, skim=False)
        return self.network.trained() | {JOINING: joining_for(self.network, items)}

    def _batches(self) -> list[list[Item]]:
        """Of similar lengths. Most pairs that the last reading found easy are left out."""
        items = [item for item in self._items if item.loss > EASY_LOSS or self._random.random() < EASY_SHARE]
        items.sort(key=lambda item: len(item.ids) + 2 * self._random.random())
        batches = [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
        self._random.shuffle(batches)
        return batches

    def _step(self, batch: list[Item]) -> float:
        losses = losses_of(self.network.read(batch), batch)
        self._optimizer.zero_grad()
        losses.mean().backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self._optimizer.step()
        for item, loss in zip(batch, losses.tolist(), strict=True):
            item.loss = loss
        return losses.mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--first-epoch", type=Path, help="its weights, saved by an earlier run, to go on from")
    arguments = parser.parse_args()
    torch.manual_seed(SEED)
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    defaults = Settings()
    embedder, files = OnnxEmbedder(defaults.embedder), ModelFiles("judge", defaults.judge)
    base = training_examples(embedder, BASE)
    if not arguments.first_epoch:
        trainer = Trainer(files)
        trainer.add(base, skim=False)
        trainer.epoch(0)
        save_file(trainer.network.trained(), arguments.out)
    trainer = Trainer(files)
    trainer.network.go_on_from(load_file(arguments.first_epoch or arguments.out))
    trainer.add(base, skim=True)
    for number in range(1, len(RATES) - 1):
        if part := {1: HARD, 2: LOOSE}.get(number):
            trainer.add(training_examples(embedder, part), skim=True)
        trainer.epoch(number)
    save_file(trainer.calibrated(held_out_examples(embedder)), arguments.out)


if __name__ == "__main__":
    main()
