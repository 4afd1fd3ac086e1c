"""Runs a BERT-style encoder from its safetensors weights on ONNX Runtime, so that nobody needs PyTorch.

The layers are written as an ONNX graph when the model is loaded. The table of word vectors, by far the largest part of
a multilingual model, stays in its file, and only the rows that a text needs are read.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper  # Also teaches NumPy the bfloat16 that many weights are stored in.
from safetensors import safe_open

Matrix = NDArray[np.float32]

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
WORD_VECTORS = "embeddings.word_embeddings.weight"
RUNTIME = "com.microsoft"
OPSETS = {"": 17, RUNTIME: 1}
IR_VERSION = 8


def session_of(model: bytes | Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class OnnxNetwork:
    """A model that was published as ONNX."""

    def __init__(self, file: Path, threads: int) -> None:
        self._session = session_of(file, threads)

    def __call__(self, token_ids: Sequence[int]) -> Matrix:
        ids = np.array([token_ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()}
        states: Matrix = self._session.run(None, inputs)[0][0]
        return states


class BertNetwork:
    """A model that was published as safetensors. Called with a text's tokens, it gives a vector for each."""

    def __init__(self, file: Path, config: Mapping[str, Any], threads: int) -> None:
        if config["model_type"] not in ARCHITECTURES or config["hidden_act"] != "gelu":
            raise ValueError(f"its architecture is {config['model_type']}, not one of {', '.join(ARCHITECTURES)}")
        self._file = cast(Any, safe_open(file, framework="numpy"))
        self._words = self._file.get_slice(WORD_VECTORS)
        self._word_vector = lru_cache(maxsize=20_000)(self._read_word_vector)
        # RoBERTa numbers a text's positions from after its padding token.
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        positions = self._weights("embeddings.position_embeddings.weight")[first:]
        self._positions = positions + self._weights("embeddings.token_type_embeddings.weight")[0]
        self._session = session_of(_Graph(self._weights, config).serialised(), threads)

    def __call__(self, token_ids: Sequence[int]) -> Matrix:
        words = np.concatenate([self._word_vector(token) for token in token_ids])
        embedded = words + self._positions[: len(token_ids)]
        states: Matrix = self._session.run(None, {"embedded": embedded[None]})[0][0]
        return states

    def _weights(self, name: str) -> Matrix:
        return np.asarray(self._file.get_tensor(name), np.float32)

    def _read_word_vector(self, token: int) -> Matrix:
        return np.asarray(self._words[token : token + 1], np.float32)


class _Graph:
    """Each method adds a step to the graph, and returns the name of the step's output."""

    def __init__(self, weights: Callable[[str], Matrix], config: Mapping[str, Any]) -> None:
        self._weights = weights
        self._config = config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def serialised(self) -> bytes:
        states = self._normalise("embedded", "embeddings.LayerNorm")
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{number}")
        shape: list[int | str] = [1, "tokens", self._config["hidden_size"]]
        inputs = [helper.make_tensor_value_info("embedded", TensorProto.FLOAT, shape)]
        outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, shape)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION).SerializeToString())

    def _layer(self, states: str, name: str) -> str:
        projections = [self._linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._step("MultiHeadAttention", projections, domain=RUNTIME, num_heads=heads)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._normalise(self._step("Add", [states, attended]), f"{name}.attention.output.LayerNorm")

        widened = self._step("Gelu", [self._linear(states, f"{name}.intermediate.dense")], domain=RUNTIME)
        narrowed = self._linear(widened, f"{name}.output.dense")
        return self._normalise(self._step("Add", [states, narrowed]), f"{name}.output.LayerNorm")

    def _linear(self, states: str, name: str) -> str:
        product = self._step("MatMul", [states, self._constant(self._weights(f"{name}.weight").T)])
        return self._step("Add", [product, self._constant(self._weights(f"{name}.bias"))])

    def _normalise(self, states: str, name: str) -> str:
        scale, bias = (self._constant(self._weights(f"{name}.{part}")) for part in ("weight", "bias"))
        return self._step("LayerNormalization", [states, scale, bias], epsilon=self._config["layer_norm_eps"])

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def _step(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        name = f"step{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
