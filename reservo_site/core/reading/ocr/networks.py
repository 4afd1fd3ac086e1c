"""The networks in RapidOCR's wheel.

They are run directly, because RapidOCR's own pipeline drops the odds of each letter, which tell a doubtful word from
a sure one.
"""

import os
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from reservo_site.core.reading import ocr

# In grey: the detector takes coloured print for a stamp, and skips it.
Pixels = NDArray[Any]
Odds = NDArray[np.float32]
# Where text is, whether a line is upside down, and what a line says.
Kind = Literal["det", "cls", "rec"]
MOST_THREADS = 4
GROW_AS_REQUESTED = 1


def run(kind: Kind, pixels: Pixels) -> Odds:
    session, options = _session(kind)
    planes = np.tile(pixels.astype(np.float32) / 127.5 - 1, (1, 3, 1, 1))
    odds: Odds = session.run(None, {session.get_inputs()[0].name: planes}, options)[0][0]
    # The detector's result lies in its arena, which is given back only once nothing in it is in use.
    return odds.copy() if kind == "det" else odds


@cache
def alphabet() -> list[str]:
    """What each of the recogniser's outputs stands for: nothing, a character, or a space."""
    session, _ = _session("rec")
    return ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


@cache
def indexes() -> dict[str, int]:
    return {letter: index for index, letter in enumerate(alphabet())}


@cache
def _session(kind: Kind) -> tuple[Any, Any]:
    """The network, and the options for each of its runs."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime

        # The names hold the model's version, and a wheel has one model of each kind.
        model = max(str(path) for path in (files("rapidocr") / "models").iterdir() if f"_{kind}_" in path.name)
    except (ImportError, OSError, ValueError) as error:
        raise ocr.missing() from error
    options, run_options = onnxruntime.SessionOptions(), onnxruntime.RunOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = min(os.cpu_count() or 1, MOST_THREADS)
    # The default arena would keep the largest page's memory for good, and spinning threads starve the site.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if kind == "det":
        _use_lean_arena(options, run_options)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"]), run_options


def _use_lean_arena(options: Any, run_options: Any) -> None:
    """Without an arena, the detector spends half its time asking the system for memory, layer after layer.

    This one grows only by what is needed, and is given back after each page.
    """
    import onnxruntime

    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(
        memory, onnxruntime.OrtArenaCfg({"arena_extend_strategy": GROW_AS_REQUESTED})
    )
    options.add_session_config_entry("session.use_env_allocators", "1")
    run_options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
