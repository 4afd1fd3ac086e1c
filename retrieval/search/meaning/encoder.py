"""Turns a text into a vector of length 1, with a sentence-embedding model."""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from retrieval.search.meaning.network import BertNetwork, Matrix, OnnxNetwork

MAX_TOKENS = 256
# Half of the cores, so that pages stay quick while a collection is embedded. A small model gains little beyond four.
THREADS = min(4, max(1, (os.cpu_count() or 1) // 2))


class Encoder:
    def __init__(self, tokenizer: Path, config: Path, pooling: Path, weights: Path) -> None:
        """Loads a model from its files. Only the one that describes its pooling may be missing."""
        described = json.loads(config.read_bytes())
        editable = Tokenizer.from_file(tokenizer)
        editable.padding = None
        editable.truncation = Truncation(max_length=min(MAX_TOKENS, described["max_position_embeddings"] - 2))
        self._tokenizer = editable.compile()
        self._pools_first = pooling.is_file() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        is_onnx = weights.suffix == ".onnx"
        self._network = OnnxNetwork(weights, THREADS) if is_onnx else BertNetwork(weights, described, THREADS)
        self.identity = hashlib.sha256(repr((str(weights), weights.stat().st_mtime_ns)).encode()).hexdigest()[:16]
        self.size = len(self.embed("a"))

    def embed(self, text: str) -> Matrix:
        """One text at a time: nothing is spent on padding, and a vector never depends on the texts beside it."""
        states = self._network(self._tokenizer.encode(text).ids)
        pooled = states[0] if self._pools_first else states.mean(axis=0)
        vector: Matrix = pooled / max(float(np.linalg.norm(pooled)), 1e-12)
        return vector

    def knows(self, word: str) -> bool:
        """Whether the word is one token, which only a real and common word is."""
        return len(self._tokenizer.encode(word.lower()).ids) == len(self._tokenizer.encode("").ids) + 1
