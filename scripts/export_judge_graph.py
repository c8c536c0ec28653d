"""Rebuild the weightless ONNX graph of the default judge.

    pip install torch transformers onnx
    python scripts/export_judge_graph.py

memtend ships only the graph and feeds it the publisher's safetensors weights, so users need no
torch. The graph starts after the word embeddings: that table is two thirds of the model, and
reading its rows from a memory map keeps it out of RAM.
"""

import gzip
import io
from pathlib import Path

import onnx
import torch
from transformers import AutoModelForSequenceClassification

REPOSITORY = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
TARGET = Path(__file__).parent.parent / "src/memtend/models/judge_graph.onnx.gz"


class FromEmbeddings(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs_embeds: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(inputs_embeds=inputs_embeds, attention_mask=attention_mask).logits


def export() -> onnx.ModelProto:
    model = AutoModelForSequenceClassification.from_pretrained(REPOSITORY, revision=REVISION)
    example = (torch.zeros(2, 9, model.config.hidden_size), torch.ones(2, 9, dtype=torch.int64))
    axes = {0: "batch", 1: "tokens"}
    buffer = io.BytesIO()
    torch.onnx.export(
        FromEmbeddings(model).eval(),
        example,
        buffer,
        input_names=["inputs_embeds", "attention_mask"],
        output_names=["logits"],
        dynamic_axes={"inputs_embeds": axes, "attention_mask": axes, "logits": {0: "batch"}},
        opset_version=17,
        dynamo=False,
        do_constant_folding=False,  # folding would rename the weights
    )
    return onnx.load_from_string(buffer.getvalue())


def strip_weights(graph: onnx.GraphProto) -> None:
    names = {weight.name: weight.name.removeprefix("model.") for weight in graph.initializer}
    for weight in graph.initializer:
        weight.name = names[weight.name]
        onnx.external_data_helper.set_external_data(weight, location="absent")
        weight.ClearField("raw_data")
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.ClearField("doc_string")


if __name__ == "__main__":
    exported = export()
    strip_weights(exported.graph)
    TARGET.write_bytes(gzip.compress(exported.SerializeToString(), mtime=0))
    print(f"{TARGET.name}: {len(exported.graph.initializer)} weights left out")
