"""Finds a model's files, in a folder or on the Hugging Face hub."""

import hashlib
import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

from memtend.errors import ModelError

_PINNED = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}


class ModelFiles:
    """`location` is a folder, a hub repository, or `repository@revision`. `role` is the setting's name."""

    def __init__(self, role: str, location: str) -> None:
        self._role = role
        self._folder = Path(location).expanduser()
        self._repository, _, revision = location.partition("@")
        self._revision = revision or _PINNED.get(self._repository)

    @cached_property
    def name(self) -> str:
        """Names the exact weights, so that cached results of other weights are not mistaken for theirs."""
        if not self._folder.is_dir():
            return f"{self._repository}@{self._revision or self.path('config.json').parent.name}"
        weights = self.path("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")
        with weights.open("rb") as file:
            return f"folder@{hashlib.file_digest(file, 'sha256').hexdigest()[:40]}"

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(json.loads(self.path("config.json").read_bytes()))

    @property
    def is_pinned_default(self) -> bool:
        return not self._folder.is_dir() and self._revision == _PINNED.get(self._repository, "")

    def path(self, *names: str) -> Path:
        """The first of these files that the model has."""
        if not self._folder.is_dir():
            return self._download(names)
        for name in names:
            if (self._folder / name).is_file():
                return self._folder / name
        raise ModelError(f"the {self._role}'s folder {self._folder} has no {' or '.join(names)}")

    def _download(self, names: tuple[str, ...]) -> Path:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download

        failures = []
        for name in names:
            try:
                return Path(hf_hub_download(self._repository, name, revision=self._revision))
            except Exception as error:  # the hub client's errors share no base class
                failures.append(error)
        cause = str(failures[0]).strip().partition("\n")[0]
        raise ModelError(
            f"could not download the {self._role} {self._repository} ({names[0]}) from huggingface.co: {cause}\n"
            f"Try again with a connection, or copy the model to this machine and run "
            f"`memtend config {self._role}=FOLDER`, or go without it: `memtend config {self._role}=none` "
            f"(in Python, {self._role}=FOLDER or {self._role}=None)."
        ) from failures[0]
