import json
import math
import shutil
from types import SimpleNamespace

import huggingface_hub
import ml_dtypes
import numpy as np
import onnx
import pytest

from retrieval.search.documents.chunking import Chunk
from retrieval.search.meaning import models
from retrieval.search.meaning.network import BertNetwork
from retrieval.search.meaning.vectors import passages_of
from tests.retrieval.tiny_model import HEADS, SIZE, write_model


def bert_in_numpy(weights, tokens, first_position):
    def linear(x, name):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def normalised(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": tokens, "position": first_position + np.arange(len(tokens)), "token_type": [0]}
    x = normalised(sum(weights[f"embeddings.{kind}_embeddings.weight"][at] for kind, at in rows.items()), "embeddings")
    q, k, v = (np.stack(np.split(linear(x, f"attention.self.{n}"), HEADS, 1)) for n in ("query", "key", "value"))
    attention = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(SIZE / HEADS))
    attended = np.hstack(attention / attention.sum(-1, keepdims=True) @ v)
    x = normalised(x + linear(attended, "attention.output.dense"), "encoder.layer.0.attention.output")
    wide = linear(x, "intermediate.dense")
    wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
    return normalised(x + linear(wide, "output.dense"), "encoder.layer.0.output")


@pytest.mark.parametrize(("kind", "dtype", "first"), [("bert", np.float32, 0), ("xlm-roberta", ml_dtypes.bfloat16, 2)])
def test_the_graph_computes_what_bert_does(tmp_path, kind, dtype, first):
    weights = write_model(tmp_path, layer_scale=0.2, model_type=kind, dtype=dtype)
    network = BertNetwork(tmp_path / "model.safetensors", json.loads((tmp_path / "config.json").read_text()), 1)
    expected = bert_in_numpy({name: each.astype(float) for name, each in weights.items()}, [1, 5, 9, 2], first)
    np.testing.assert_allclose(network([1, 5, 9, 2]), expected, atol=1e-4)


def test_a_model_published_as_onnx_is_run(tmp_path):
    table = onnx.numpy_helper.from_array(write_model(tmp_path)["embeddings.word_embeddings.weight"], "table")
    (tmp_path / "model.safetensors").unlink()
    ids = onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, "tokens"])
    states = onnx.helper.make_tensor_value_info("states", onnx.TensorProto.FLOAT, [1, "tokens", SIZE])
    lookup = onnx.helper.make_node("Gather", ["table", "input_ids"], ["states"])
    graph = onnx.helper.make_graph([lookup], "lookup", [ids], [states], [table])
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)])
    onnx.save(model, tmp_path / "model.onnx")
    embed = models.load(str(tmp_path)).embed
    assert embed("puppy " * 1000) @ embed("dog") == pytest.approx(1)
    assert abs(embed("bike") @ embed("dog")) < 0.5


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("tokenizer.json", None, "holds no embedding model"),
        ("model.safetensors", "cut short", "cannot be used"),
        ("config.json", '{"model_type": "t5", "max_position_embeddings": 9}', "its architecture is t5"),
    ],
)
def test_a_model_that_cannot_be_used_is_explained(tiny_model, tmp_path, file, content, cause):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    with pytest.raises(models.ModelUnavailable, match=cause):
        models.load(str(folder))


def test_only_download_fetches_a_model_and_only_once(tiny_model, tmp_path, monkeypatch):
    fetched = []
    offered = [SimpleNamespace(rfilename=name) for name in ("big.bin", *(each.name for each in tiny_model.iterdir()))]

    def fetch(name, file):
        fetched.append(file)
        shutil.copy(tiny_model / file, tmp_path)

    monkeypatch.setattr(huggingface_hub, "model_info", lambda name: SimpleNamespace(siblings=offered))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda name, file: str(tmp_path / file))
    with pytest.raises(models.ModelUnavailable, match="not on this machine"):
        models.load("acme/tiny")
    assert fetched == []
    models.download("acme/tiny")
    models.download("acme/tiny")
    assert fetched == ["tokenizer.json", "config.json", "model.safetensors"]
    assert models.load("acme/tiny").size == SIZE


def test_passages_hold_whole_sentences_and_every_word():
    sentence = "One " + "word " * 38 + "ends."
    text = f"{sentence} {sentence}\n\n" + "long " * 100
    passages = passages_of(Chunk("a-000", "a", "Title", "Heading", text))
    assert passages[:2] == [f"Title. Heading: {sentence}"] * 2
    assert [passage.count("long") for passage in passages[2:]] == [70, 30]
