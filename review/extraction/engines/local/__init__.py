"""The offline engine. It reads labels, layout and arithmetic."""

from review.extraction.engines.local.engine import LocalEngine

__all__ = ["LocalEngine"]
