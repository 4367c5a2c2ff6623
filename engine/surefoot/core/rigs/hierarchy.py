"""A rig's bones: their names, parents and rest pose, and where their skin is."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

BoneMap = tuple[int | None, ...]
"""For each of the 22 joints, the index of its bone, or None if the rig lacks that joint."""
_TAIL_TOLERANCE = 0.1
"""A tail that is within this share of its bone's length from the next head was put there on purpose."""


class BoneSkin(NamedTuple):
    """`shares` (B,) of the mesh that each bone moves most, and the `centres` (B, 3) of those parts, or NaN."""

    shares: np.ndarray
    centres: np.ndarray


@dataclass(frozen=True, eq=False)
class BoneHierarchy:
    """Parents come before their children. `rests` (B, 4, 4) is the rest pose in the rig's space, axes and unit.

    tails: (B, 3) at rest, if the rig has any. Many importers make them up.
    """

    names: tuple[str, ...]
    parents: tuple[int | None, ...]
    rests: np.ndarray
    tails: np.ndarray | None = None
    skin: BoneSkin | None = None

    @property
    def heads(self) -> np.ndarray:
        """(B, 3) at rest."""
        return self.rests[:, :3, 3]

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for bone, parent in enumerate(self.parents):
            if parent is not None:
                children[parent].append(bone)
        return children

    def ancestors(self, bone: int) -> list[int]:
        """The parent first, and the root last."""
        found = []
        while (parent := self.parents[bone]) is not None:
            found.append(bone := parent)
        return found

    def list_subtree(self, bone: int) -> list[int]:
        """The bone and its descendants, parents first."""
        found = [bone]
        for each in found:
            found += self.children[each]
        return found

    def find_common_ancestor(self, *bones: int) -> int | None:
        """Return the lowest common ancestor. A bone counts as its own ancestor here."""
        shared = set.intersection(*({bone, *self.ancestors(bone)} for bone in bones))
        return max(shared, default=None)

    def between(self, top: int | None, bone: int) -> list[int]:
        """The chain from `top` down to `bone`, without either. If `top` is None it starts at the root."""
        chain = self.ancestors(bone)
        return chain[::-1] if top is None else chain[: chain.index(top)][::-1] if top in chain else []

    def locate_limb_end(self, upper: int, lower: int) -> np.ndarray:
        """(3,) the wrist or the ankle of a limb that has no bone there: at the `lower` bone's tail, or straight on."""
        link = self.heads[lower] - self.heads[upper]
        length, above = np.linalg.norm(link), self.parents[lower]
        if self.tails is not None and above is not None:
            is_meant = np.linalg.norm(self.tails[above] - self.heads[lower]) < _TAIL_TOLERANCE * length
            if is_meant and np.linalg.norm(self.tails[lower] - self.heads[lower]) > length / 3:
                return np.asarray(self.tails[lower])
        return np.asarray(self.heads[lower] + link)
