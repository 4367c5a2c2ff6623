"""A rig's bones at rest."""

from dataclasses import dataclass

import numpy as np

BoneMap = tuple[int | None, ...]
"""For each of the 22 joints its bone, or None where the rig has no such joint."""


@dataclass(frozen=True, eq=False)
class BoneHierarchy:
    """Parents come before their children. `rests` (B, 4, 4) are in the rig's own space, with any axes and unit."""

    names: tuple[str, ...]
    parents: tuple[int | None, ...]
    rests: np.ndarray

    @property
    def heads(self) -> np.ndarray:
        return self.rests[:, :3, 3]

    def ancestors(self, bone: int) -> list[int]:
        """Nearest first."""
        found = []
        while (parent := self.parents[bone]) is not None:
            found.append(bone := parent)
        return found

    def fork(self, *bones: int) -> int | None:
        """The last bone that is, or carries, every one of `bones`."""
        shared = set.intersection(*({bone, *self.ancestors(bone)} for bone in bones))
        return max(shared, default=None)

    def between(self, top: int | None, bone: int) -> list[int]:
        """The ancestors of `bone` that `top` carries, parents first."""
        return [link for link in reversed(self.ancestors(bone)) if top is None or top in self.ancestors(link)]
