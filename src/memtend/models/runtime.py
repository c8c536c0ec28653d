"""Runs a transformer on onnxruntime, in batches of similar length."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray
from tokenizers import Encoding

Inputs = dict[str, NDArray[Any]]
_TOKENS_PER_BATCH = 512  # larger batches are no faster on a CPU, and take more memory


def _threads() -> int:
    chosen = os.environ.get("MEMTEND_THREADS", "")
    return int(chosen) if chosen.isdecimal() else min(4, psutil.cpu_count() or 1)


class Session:
    def __init__(self, graph: Path | bytes, weights: Mapping[str, NDArray[Any]] | None = None) -> None:
        # onnxruntime reports usage to its makers unless this is set before it starts.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _threads()
        options.log_severity_level = 4  # its errors arrive as exceptions too
        # Spinning threads halve the speed as soon as another process wants a core.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # The session copies these, so they need to live only until it is built.
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (weights or {}).values()]
        if weights:
            options.add_external_initializers(list(weights), values)
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._wanted = [item.name for item in self._session.get_inputs()]

    def run(self, inputs: Inputs) -> NDArray[np.float32]:
        return np.asarray(self._session.run(None, {name: inputs[name] for name in self._wanted})[0], np.float32)


def batches(encodings: Sequence[Encoding], pad_id: int) -> Iterator[tuple[list[int], Inputs]]:
    """Yield the positions of a batch in `encodings`, and its padded inputs."""
    order = sorted(range(len(encodings)), key=lambda i: len(encodings[i]), reverse=True)
    start = 0
    while start < len(order):
        width = len(encodings[order[start]])
        positions = order[start : start + max(1, _TOKENS_PER_BATCH // width)]
        ids, types, mask = np.zeros((3, len(positions), width), np.int64)
        ids += pad_id
        for row, position in enumerate(positions):
            encoding = encodings[position]
            size = len(encoding)
            ids[row, :size], types[row, :size], mask[row, :size] = encoding.ids, encoding.type_ids, 1
        yield positions, {"input_ids": ids, "token_type_ids": types, "attention_mask": mask}
        start += len(positions)
