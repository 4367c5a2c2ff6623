"""Adds the features' drawing to Blender's editors."""

from collections.abc import Callable, Iterable
from typing import Any

Overlay = tuple[Any, Callable[[], None], str]
"""An editor's class, the function that draws in it, and the stage of drawing at which Blender calls that."""

_handlers: list[tuple[Any, object]] = []


def add_overlays(overlays: Iterable[Overlay]) -> None:
    """Later ones are drawn on top."""
    for editor, draw, stage in overlays:
        _handlers.append((editor, editor.draw_handler_add(draw, (), "WINDOW", stage)))


def remove_overlays() -> None:
    while _handlers:
        editor, handler = _handlers.pop()
        editor.draw_handler_remove(handler, "WINDOW")
