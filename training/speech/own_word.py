"""Trains the network that says whether a statement is the user's own word: `python -m training.speech.own_word`.

It needs torch, and about twelve minutes on one core.
"""

import argparse
import random
from dataclasses import dataclass

import torch
from safetensors.torch import load_file, save_file
from tokenizers import CompiledTokenizer, Tokenizer
from torch.nn import functional

from memtend.models.model_files import ModelFiles
from memtend.models.own_word import WEIGHTS, passage
from memtend.records.settings import Settings
from training.judge.network import Network
from training.speech.__main__ import SEED, written
from training.speech.conversations import Writer

BATCH, WARM_UP = 16, 25
STAGES = ((range(4), 1e-3, 0.15), (range(4, 6), 6e-4, 0.3), (range(6, 7), 4e-4, 0.15))
"""The epochs, their highest rate, and the share of conversations with earlier talk, which is slow to read."""
COMPOSED = {True: 250, False: 600}  # in each epoch, by whether they are disowned
RANK, FIRST_ADAPTED = 8, 4
SMOOTHING = 0.02
_NEUTRAL = 2


@dataclass
class Item:
    ids: list[int]
    disowned: bool


def batches_of(epoch: int, history: float, tokenizer: CompiledTokenizer) -> list[list[Item]]:
    """Each epoch fills in other statements, so that what is said tells nothing of whose it is."""
    writer, chance = Writer(written("sentences"), SEED + epoch), random.Random(epoch)
    talks, composed = list(writer.written(with_history=history)), list(writer.composed())
    for disowned, count in COMPOSED.items():
        talks += chance.sample([talk for talk in composed if talk.disowned == disowned], count)
    texts = [passage(talk.turns, talk.turn, *talk.place) for talk in talks]
    encoded = tokenizer.encode_batch(texts, padding=None, truncation=None, encode_special_tokens=True)
    items = [Item(list(tokens.ids), talk.disowned) for tokens, talk in zip(encoded, talks, strict=True)]
    items.sort(key=lambda item: len(item.ids) + 3 * chance.random())
    batches = [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
    return chance.sample(batches, len(batches))


def train(network: Network, tokenizer: CompiledTokenizer, epochs: range, rate: float, history: float) -> None:
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.02)
    batches = [batch for epoch in epochs for batch in batches_of(epoch, history, tokenizer)]
    losses = []
    for step, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / WARM_UP, 1 - step / len(batches))
        labels = torch.tensor([int(item.disowned) for item in batch])
        loss = functional.cross_entropy(network.read(batch), labels, label_smoothing=SMOOTHING)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        losses.append(loss.item())
        if step % 50 == 49:
            print(f"batch {step + 1} of {len(batches)}: loss {sum(losses[-50:]) / 50:.3f}", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--go-on", action="store_true", help="only the last stage, from the weights that are there")
    goes_on = options.parse_args().go_on
    torch.manual_seed(SEED)
    torch.set_flush_denormal(True)
    files = ModelFiles("judge", Settings().judge)
    tokenizer = Tokenizer.from_file(files.path("tokenizer.json")).compile()
    network = Network(files.weights(), [_NEUTRAL, _NEUTRAL], RANK, FIRST_ADAPTED)
    if goes_on:
        network.go_on_from(load_file(WEIGHTS))
    for stage in STAGES[-1:] if goes_on else STAGES:
        train(network, tokenizer, *stage)
    save_file(network.trained(), WEIGHTS)


if __name__ == "__main__":
    main()
