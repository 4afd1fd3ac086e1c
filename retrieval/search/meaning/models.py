"""Which embedding model to use, and where it is. Only `download` uses the network.

The libraries of the optional `hybrid` extra are imported when they are first needed.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from reservo_site.core.messages import N_, Problem
from retrieval.search.meaning.vectors import Embedder

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOKENIZER, CONFIG, POOLING = "tokenizer.json", "config.json", "1_Pooling/config.json"
# The first that a model has is used.
WEIGHTS = ("onnx/model_quantized.onnx", "model.safetensors", "onnx/model.onnx", "model.onnx")

NOT_INSTALLED = N_("Hybrid ranking needs more packages. Install them with: pip install 'reservo-review[hybrid]'")
NOT_DOWNLOADED = N_("The model %(name)s is not on this machine yet.")
NO_MODEL = N_(
    "%(name)s holds no embedding model. One has tokenizer.json, config.json, and safetensors or ONNX weights."
)
DOWNLOAD_FAILED = N_("The model %(name)s could not be downloaded from Hugging Face: %(cause)s")
UNUSABLE = N_("The model %(name)s cannot be used: %(cause)s")

_loading = threading.Lock()


class ModelUnavailable(Problem):
    pass


def default_for(language: str) -> str:
    return ENGLISH if language == "en" else MULTILINGUAL


def load(name: str) -> Embedder:
    """`name` is a folder, or the name on Hugging Face of a model that was downloaded before."""
    with _failing_as(UNUSABLE, name), _loading:
        return _encoder(_weights_of(name))


def download(name: str) -> None:
    """Puts the model into Hugging Face's cache, unless it is there already or is a folder."""
    with _failing_as(DOWNLOAD_FAILED, name):
        from huggingface_hub import hf_hub_download, model_info

        if _folder(name) or _downloaded(name):
            return
        offered = {file.rfilename for file in model_info(name).siblings or []}
        for file in _files_to_download(name, offered):
            hf_hub_download(name, file)


def _files_to_download(name: str, offered: set[str]) -> list[str]:
    """The weights come last, so that a model which has them is complete."""
    weights = [file for file in WEIGHTS if file in offered]
    if not weights or not offered >= {TOKENIZER, CONFIG}:
        raise ModelUnavailable("no_model", NO_MODEL, name=name)
    return [file for file in (TOKENIZER, CONFIG, POOLING, weights[0]) if file in offered]


@contextmanager
def _failing_as(template: str, name: str) -> Iterator[None]:
    """Raises ModelUnavailable for the many kinds of error that come from the network, the disk and a model's files."""
    try:
        yield
    except ModelUnavailable:
        raise
    except ImportError as error:
        raise ModelUnavailable("not_installed", NOT_INSTALLED) from error
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        raise ModelUnavailable("model_failed", template, name=name, cause=cause) from error


def _weights_of(name: str) -> tuple[Path, str]:
    """The model's folder, and the file in it that has the weights."""
    if folder := _folder(name):
        found = _weights_in(folder)
        if found is None:
            raise ModelUnavailable("no_model", NO_MODEL, name=name)
        return found
    found = _downloaded(name)
    if found is None:
        raise ModelUnavailable("not_downloaded", NOT_DOWNLOADED, name=name)
    return found


def _folder(name: str) -> Path | None:
    """The folder that the name stands for, or None if it is a name on Hugging Face."""
    path = Path(name).expanduser()
    is_path = path.is_absolute() or name.startswith(".") or path.is_dir()
    return path.resolve() if is_path else None


def _downloaded(name: str) -> tuple[Path, str] | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, TOKENIZER)
    return _weights_in(Path(tokenizer).parent) if isinstance(tokenizer, str) else None


def _weights_in(folder: Path) -> tuple[Path, str] | None:
    """The folder and its file of weights, if it holds a complete model."""
    if not ((folder / TOKENIZER).is_file() and (folder / CONFIG).is_file()):
        return None
    for file in WEIGHTS:
        if (folder / file).is_file():
            return folder, file
    return None


@lru_cache(maxsize=2)
def _encoder(weights: tuple[Path, str]) -> Embedder:
    from retrieval.search.meaning.encoder import Encoder

    folder, file = weights
    return Encoder(folder / TOKENIZER, folder / CONFIG, folder / POOLING, folder / file)
