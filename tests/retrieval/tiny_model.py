"""A real BERT of one small layer, in the files that Hugging Face would give. Words of one group mean the same."""

import json
from string import ascii_lowercase

import numpy as np
from safetensors.numpy import save_file

SIZE, HEADS, POSITIONS = 64, 2, 258
GROUPS = ["dog dogs puppy", "spouse wife", "lunch meal", "car automobile", "bike", "brother", "party", "parking"]
FILLERS = "welcome reception guest desk badge monday invoice window printer garden"


def write_model(folder, *, layer_scale=0.0, model_type="bert", dtype=np.float32):
    """Without `layer_scale`, the layer changes nothing. Returns the weights."""
    chance = np.random.default_rng(0)
    vocabulary = {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2}
    rows = [np.zeros(SIZE)] * 3
    for group in [*GROUPS, *FILLERS.split()]:
        vector = chance.normal(size=SIZE)
        for word in group.split():
            vocabulary[word] = len(rows)
            rows.append(vector)
    # Any other word falls into letters, which mean nothing.
    for letter in (start + letter for start in ("", "##") for letter in ascii_lowercase):
        vocabulary[letter] = len(rows)
        rows.append(np.zeros(SIZE))
    weights = {
        "embeddings.word_embeddings.weight": np.array(rows),
        "embeddings.position_embeddings.weight": layer_scale * chance.normal(size=(POSITIONS, SIZE)),
        "embeddings.token_type_embeddings.weight": layer_scale * chance.normal(size=(2, SIZE)),
    }
    layer = "encoder.layer.0"
    attention = [f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, "intermediate.dense", "output.dense"):
        weights[f"{layer}.{name}.weight"] = layer_scale * chance.normal(size=(SIZE, SIZE))
        weights[f"{layer}.{name}.bias"] = layer_scale * chance.normal(size=SIZE)
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights[f"{name}.LayerNorm.weight"] = 1 + layer_scale * chance.normal(size=SIZE)
        weights[f"{name}.LayerNorm.bias"] = layer_scale * chance.normal(size=SIZE)
    weights = {name: array.astype(dtype) for name, array in weights.items()}

    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    config = {
        "model_type": model_type,
        "hidden_act": "gelu",
        "hidden_size": SIZE,
        "num_hidden_layers": 1,
        "num_attention_heads": HEADS,
        "max_position_embeddings": POSITIONS,
        "layer_norm_eps": 1e-12,
        "pad_token_id": 1,
    }
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return weights
