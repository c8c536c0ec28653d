"""Finds a model's files, in a folder or on the Hugging Face hub."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from memtend.errors import ModelError

_PINNED = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
_DEFAULT_JUDGE_FILE = "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb"  # the digest of the pinned judge's weights
# The first of each is what the pinned model uses.
_WEIGHTS = {
    "embedder": ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"),
    "judge": ("model.safetensors", "onnx/model.onnx", "model.onnx"),
}
_REPOSITORY = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?(@.+)?")


def folder_of(location: str) -> Path | None:
    """The folder that `location` names, whether or not it exists; None if it names a hub repository."""
    path = Path(os.path.expanduser(location))  # noqa: PTH111 (pathlib raises on an unknown ~user)
    return path if path.is_dir() or not _REPOSITORY.fullmatch(location) else None


class ModelFiles:
    """`location` is a folder, a hub repository, or `repository@revision`. `role` is the setting's name."""

    def __init__(self, role: str, location: str) -> None:
        self._role = role
        self._folder = folder_of(location)
        self._repository, _, revision = location.partition("@")
        self._revision = revision or _PINNED.get(self._repository)

    @cached_property
    def name(self) -> str:
        """Names the exact weights, so that cached results of other weights are not mistaken for theirs."""
        if self._folder is None:
            return f"{self._repository}@{self._revision or self.path('config.json').parent.name}"
        with self.clear_errors():
            return f"folder@{_digest(self.weights())}"

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(json.loads(self.path("config.json").read_bytes()))

    @property
    def is_pinned_default(self) -> bool:
        return self._folder is None and self._revision == _PINNED.get(self._repository, "")

    @cached_property
    def has_default_weights(self) -> bool:
        """It is the default judge, from the hub or copied into a folder."""
        if self._folder is None:
            return self.is_pinned_default
        with self.clear_errors():
            return (path := self._folder / "model.safetensors").is_file() and _digest(path) == _DEFAULT_JUDGE_FILE

    def weights(self) -> Path:
        usual, *others = _WEIGHTS[self._role]
        if self.is_pinned_default:  # a failed download must not swap in other weights under the same name
            return self.path(usual)
        # Any judge can run from its ONNX export, but only one kind from safetensors.
        return self.path(*others, usual) if self._role == "judge" else self.path(usual, *others)

    def path(self, *names: str) -> Path:
        """The first of these files that the model has."""
        if self._folder is None:
            return self._download(names)
        for name in names:
            if (self._folder / name).is_file():
                return self._folder / name
        problem = f"has no {' or '.join(names)}" if self._folder.is_dir() else "does not exist"
        raise self._error(f"the {self._role}'s folder {self._folder} {problem}", "Put the model there")

    @contextmanager
    def clear_errors(self) -> Iterator[None]:
        """Damaged files fail in many ways, in libraries whose errors share no base class."""
        try:
            yield
        except ModelError:
            raise
        except Exception as error:
            raise self._error(
                f"the {self._role} {self._folder or self._repository} is damaged or of an unsupported kind: "
                f"{type(error).__name__}: {_first_line(error)}",
                "Replace its files" if self._folder else "Delete it from the Hugging Face cache to download it again",
            ) from error

    def _download(self, names: tuple[str, ...]) -> Path:
        # The hub client reads the variable when it is imported, which the host program may have done already.
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import constants, hf_hub_download

        constants.HF_HUB_DISABLE_TELEMETRY = True

        failures = []
        for name in names:
            try:
                return Path(hf_hub_download(self._repository, name, revision=self._revision))
            except Exception as error:  # the hub client's errors share no base class
                failures.append(error)
        raise self._error(
            f"could not download the {self._role} {self._repository} ({names[0]}) from huggingface.co: "
            f"{_first_line(failures[0])}",
            "Try again with a connection",
        ) from failures[0]

    def _error(self, problem: str, repair: str) -> ModelError:
        role = self._role
        return ModelError(
            f"{problem}\n{repair}, or name a folder that holds the model's config.json, tokenizer.json and "
            f"{_WEIGHTS[role][0]}: `memtend config {role}=FOLDER`, or go without it: `memtend config {role}=none` "
            f"(in Python, {role}=FOLDER or {role}=None)."
        )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:40]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300]
