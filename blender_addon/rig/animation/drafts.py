"""Temporary data-blocks, for work that takes several steps and may be undone in between.

A draft has no users, so it is never saved, and its name starts with a dot, which hides it from Blender's lists.
"""

import uuid
from collections.abc import Callable
from typing import TypeVar

import bpy
from bpy.types import ID

from ...steps import Steps

T = TypeVar("T")

_VISITS_KEY = "surefoot_draft"


class _UndoneError(Exception):
    """An undo has removed a draft, or taken it back to an earlier step."""


class DraftBlock:
    """A Python reference would not survive an undo, so each step looks the data-block up with `get`.

    `get` counts its calls both here and in the data-block. The counts differ if an undo has rolled the data-block
    back.
    """

    def __init__(self, block: ID, collection: str) -> None:
        self._collection, self._visits = collection, 0
        block.name = self._name = f".Surefoot {uuid.uuid4().hex}"
        block[_VISITS_KEY] = 0

    def get(self) -> ID:
        block = self._find()
        if block is None or block.get(_VISITS_KEY) != self._visits:
            raise _UndoneError
        block[_VISITS_KEY] = self._visits = self._visits + 1
        return block

    def keep(self, name: str) -> ID:
        """Makes the draft permanent. Call it only in the last step, after a `get` of every draft has shown no undo."""
        block = self.get()
        del block[_VISITS_KEY]
        block.name = name
        return block

    def discard(self) -> None:
        if (block := self._find()) is not None:
            getattr(bpy.data, self._collection).remove(block)

    def _find(self) -> ID | None:
        return getattr(bpy.data, self._collection).get(self._name)


class DraftBlocks(list[DraftBlock]):
    def add(self, block: ID, collection: str = "actions") -> DraftBlock:
        self.append(DraftBlock(block, collection))
        return self[-1]


def run_with_drafts(work: Callable[[DraftBlocks], Steps[T]]) -> Steps[T]:
    """Runs `work`, and starts it again after an undo. However it ends, the drafts that it did not keep are removed."""
    while True:
        drafts = DraftBlocks()
        try:
            return (yield from work(drafts))
        except _UndoneError:
            continue
        finally:
            for draft in drafts:
                draft.discard()
