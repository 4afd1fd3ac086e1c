"""The networks in RapidOCR's wheel.

They are run directly: RapidOCR's pipeline downloads what it misses, and drops the odds of each letter.
"""

import os
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reservo_site.core.reading import ocr

# In grey: the detector takes coloured print for a stamp, and skips it.
Pixels = NDArray[Any]
Odds = NDArray[np.float32]
MOST_THREADS = 4


def run(kind: str, pixels: Pixels) -> Odds:
    """`kind` is "det" (where text is), "cls" (whether a line is upside down) or "rec" (what it says)."""
    session = _session(kind)
    planes = np.tile(pixels.astype(np.float32) / 127.5 - 1, (1, 3, 1, 1))
    odds: Odds = session.run(None, {session.get_inputs()[0].name: planes})[0][0]
    return odds


@cache
def alphabet() -> list[str]:
    """What each of the recogniser's outputs stands for: nothing, a character, or a space."""
    return ["", *_session("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


@cache
def indexes() -> dict[str, int]:
    return {letter: index for index, letter in enumerate(alphabet())}


@cache
def _session(kind: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime

        model = max(str(path) for path in (files("rapidocr") / "models").iterdir() if f"_{kind}_" in path.name)
    except (ImportError, OSError, ValueError) as error:
        raise ocr.missing() from error
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = min(os.cpu_count() or 1, MOST_THREADS)
    # Arenas keep the largest page's memory for good, and spinning threads starve the site.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
