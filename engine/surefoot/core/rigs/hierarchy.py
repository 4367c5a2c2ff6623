"""A rig's bones: their names, parents and rest pose."""

from dataclasses import dataclass

import numpy as np

BoneMap = tuple[int | None, ...]
"""For each of the 22 joints, the index of its bone, or None if the rig lacks that joint."""


@dataclass(frozen=True, eq=False)
class BoneHierarchy:
    """Parents come before their children. `rests` (B, 4, 4) is the rest pose in the rig's space, axes and unit."""

    names: tuple[str, ...]
    parents: tuple[int | None, ...]
    rests: np.ndarray

    @property
    def heads(self) -> np.ndarray:
        """(B, 3) at rest."""
        return self.rests[:, :3, 3]

    def ancestors(self, bone: int) -> list[int]:
        """The parent first, and the root last."""
        found = []
        while (parent := self.parents[bone]) is not None:
            found.append(bone := parent)
        return found

    def find_common_ancestor(self, *bones: int) -> int | None:
        """Return the lowest common ancestor. A bone counts as its own ancestor here."""
        shared = set.intersection(*({bone, *self.ancestors(bone)} for bone in bones))
        return max(shared, default=None)

    def between(self, top: int | None, bone: int) -> list[int]:
        """The chain from `top` down to `bone`, without either. If `top` is None it starts at the root."""
        return [link for link in reversed(self.ancestors(bone)) if top is None or top in self.ancestors(link)]
