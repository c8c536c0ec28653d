"""Rebuild the weightless ONNX graph of the judge's backbone.

    pip install onnx
    python scripts/export_judge_graph.py

memtend ships only this graph, and `models/deberta.py` feeds it the publisher's weights, so users need no torch.
"""

import gzip
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from memtend.models.deberta import HEADS, LAYERS, WIDTH

TARGET = Path(__file__).parent.parent / "src/memtend/models/judge_graph.onnx.gz"
FLOAT, INT8, INT64 = TensorProto.FLOAT, TensorProto.INT8, TensorProto.INT64
MICROSOFT = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        length = self.op("Shape", "words", start=1, end=2)
        self._last = self.op("Sub", length, self.ints(1))
        self._length = length
        self._skewed = self.op("Concat", self.ints(0, 0), length, self.ints(-1), axis=0)

    def op(self, kind: str, *inputs: str, **attributes) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [output := f"t{len(self.nodes)}"], **attributes))
        return output

    def constant(self, array: np.ndarray) -> str:
        self.weights.append(numpy_helper.from_array(array, name := f"c{len(self.weights)}"))
        return name

    def ints(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def absent(self, name: str, *shape: int, kind: int = FLOAT) -> str:
        weight = TensorProto(name=name, dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        weight.external_data.add(key="location", value="absent")
        self.weights.append(weight)
        return name

    def norm(self, states: str, name: str) -> str:
        weight, bias = (self.absent(f"{name}.{kind}", WIDTH) for kind in ("weight", "bias"))
        return self.op("LayerNormalization", states, weight, bias, epsilon=1e-7)

    def in_8_bits(self, states: str) -> tuple[str, str]:
        """With a scale for each token, so that a verdict does not depend on the other pairs of its batch."""
        largest = self.op("ReduceMax", self.op("Abs", states), axes=[-1])
        step, middle = self.constant(np.array(1 / 127, np.float32)), self.constant(np.array(128, np.uint8))
        return self.op("QuantizeLinear", self.op("Div", states, largest), step, middle), largest

    def linear(self, rounded: tuple[str, str], name: str, inputs: int = WIDTH, outputs: int = WIDTH) -> str:
        step, middle = self.constant(np.array(1 / 127, np.float32)), self.constant(np.array(128, np.uint8))
        weight = self.absent(f"{name}.weight", inputs, outputs, kind=INT8)
        scales = self.absent(f"{name}.scales", outputs)
        product = self.op("MatMulIntegerToFloat", rounded[0], weight, step, scales, middle, domain=MICROSOFT)
        return self.op("Add", self.op("Mul", product, rounded[1]), self.absent(f"{name}.bias", outputs))

    def heads(self, states: str) -> str:
        return self.op("Transpose", self.op("Reshape", states, self.ints(0, 0, HEADS, -1)), perm=[0, 2, 1, 3])

    def turned(self, scores: str) -> str:
        return self.op("Transpose", scores, perm=[0, 1, 3, 2])

    def position_scores(self, states: str, name: str, rows: str) -> str:
        """A column for each offset becomes a column for each token, by reading the rows one place shorter."""
        table = self.op("Gather", self.absent(f"{name}.positions", HEADS, 512, WIDTH // HEADS), rows, axis=1)
        by_offset = self.op("MatMul", states, self.op("Transpose", table, perm=[0, 2, 1]))
        flat = self.op("Reshape", by_offset, self.ints(0, 0, -1))
        shifted = self.op("Reshape", self.op("Slice", flat, self._last, self.ints(-1), self.ints(2)), self._skewed)
        return self.op("Slice", shifted, self.ints(0), self._length, self.ints(3))

    def layer(self, layer: int, states: str) -> str:
        rounded = self.in_8_bits(states)
        query, key, value = (self.heads(self.linear(rounded, f"{layer}.{part}")) for part in ("query", "key", "value"))
        scores = self.op("MatMul", query, self.turned(key))
        scores = self.op("Add", scores, self.position_scores(query, f"{layer}.key", "key_rows"))
        scores = self.op("Add", scores, self.turned(self.position_scores(key, f"{layer}.query", "query_rows")))
        attended = self.op("MatMul", self.op("Softmax", self.op("Add", scores, "padding"), axis=-1), value)
        attended = self.op("Reshape", self.op("Transpose", attended, perm=[0, 2, 1, 3]), self.ints(0, 0, -1))
        if layer == LAYERS - 1:  # only the first token is read
            states, attended = (self.op("Slice", x, *map(self.ints, (0, 1, 1))) for x in (states, attended))
        mixed = self.linear(self.in_8_bits(attended), f"{layer}.mix")
        states = self.norm(self.op("Add", states, mixed), f"{layer}.mixed")
        wide = self.linear(self.in_8_bits(states), f"{layer}.widen", outputs=4 * WIDTH)
        wide = self.in_8_bits(self.op("Gelu", wide, domain=MICROSOFT))
        narrow = self.linear(wide, f"{layer}.narrow", inputs=4 * WIDTH)
        return self.norm(self.op("Add", states, narrow), f"{layer}.narrowed")


def export() -> onnx.ModelProto:
    graph = Graph()
    states = graph.norm("words", "words")
    for layer in range(LAYERS):
        states = graph.layer(layer, states)
    inputs = [
        helper.make_tensor_value_info("words", FLOAT, ["batch", "tokens", WIDTH]),
        helper.make_tensor_value_info("padding", FLOAT, ["batch", 1, 1, "tokens"]),
        *(helper.make_tensor_value_info(name, INT64, ["offsets"]) for name in ("key_rows", "query_rows")),
    ]
    output = helper.make_tensor_value_info(states, FLOAT, ["batch", 1, WIDTH])
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
    made = helper.make_graph(graph.nodes, "deberta", inputs, [output], graph.weights)
    return helper.make_model(made, opset_imports=versions, ir_version=9)


if __name__ == "__main__":
    TARGET.write_bytes(gzip.compress(export().SerializeToString(), mtime=0))
