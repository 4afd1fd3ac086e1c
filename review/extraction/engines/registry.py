"""The engines by name, with what the rest of the product needs to know about each."""

from typing import NamedTuple


class EngineKind(NamedTuple):
    # It looks at page images, so it needs the files' bytes as well as their readings.
    uses_images: bool = False
    # It is told an issuer's lessons as sentences, through its method `with_hints`.
    takes_hints: bool = False
    # It calls a service: it waits rather than computes, costs money, and may answer differently each time.
    is_remote: bool = False


KINDS = {
    "local": EngineKind(),
    "claude": EngineKind(uses_images=True, takes_hints=True, is_remote=True),
    # Its traits are those of its second engine, which it needs for some documents only.
    "cascade": EngineKind(uses_images=True, takes_hints=True, is_remote=True),
}


def kind_of(name: str) -> EngineKind:
    """An engine that is not listed, such as one passed to the loop by a program, has none of the traits."""
    return KINDS.get(name, EngineKind())
