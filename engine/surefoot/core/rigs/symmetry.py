"""Find the chains of bones that mirror each other in the rest pose. A biped's limbs are among them."""

from typing import NamedTuple

import numpy as np

from ..motion.transforms import normalise
from .hierarchy import BoneHierarchy
from .settings import ShapeSettings


class ChainPair(NamedTuple):
    """Two chains of bones, `first` on the side that the mirror's normal points to, that hang from one `fork`."""

    fork: int | None
    first: tuple[int, ...]
    second: tuple[int, ...]


class Symmetry(NamedTuple):
    """The mirror's `normal` (3,), each bone's signed distance from it (B,), and the longest pairs of chains."""

    normal: np.ndarray
    sideways: np.ndarray
    pairs: list[ChainPair]


def find_symmetry(hierarchy: BoneHierarchy, bones: np.ndarray, settings: ShapeSettings) -> Symmetry:
    """Only `bones` (N,) are matched, though a chain may pass through others."""
    heads = hierarchy.heads[bones]
    size = max(float(np.ptp(heads, axis=0).max()), 1e-30)
    points, centre = (heads - heads.mean(0)) / size, heads.mean(0)
    depths = np.array([len(hierarchy.ancestors(bone)) for bone in bones])
    first, second = np.nonzero(np.triu(depths[:, None] == depths, 1))
    normal, offset = _find_mirror(points, first, second, settings)

    across = points @ normal - offset
    mirrored = points - 2 * np.outer(across, normal)
    chains: dict[tuple[int, int], tuple[float, ChainPair]] = {}
    for index in np.flatnonzero(across > settings.midline):
        misses = np.linalg.norm(points - mirrored[index], axis=1)
        misses[(depths != depths[index]) | (across > 0)] = np.inf
        if misses.min() > settings.max_asymmetry:
            continue
        # Fingers and twist bones crowd together, so the whole chain decides among them.
        nearby = bones[misses <= misses.min() + settings.midline]
        pairs = [_trace_chains(hierarchy, int(bones[index]), int(twin)) for twin in nearby]
        pair = min(pairs, key=lambda each: _measure_mismatch(hierarchy, each))
        reach = float(np.linalg.norm(np.diff(hierarchy.heads[list(pair.first)], axis=0), axis=1).sum())
        key = pair.first[0], pair.second[0]
        if reach > 0 and (key not in chains or reach > chains[key][0]):
            chains[key] = reach, pair
    longest = sorted(chains.values(), key=lambda each: -each[0])[: settings.most_chains]
    return Symmetry(normal, (hierarchy.heads - centre) @ normal - offset * size, [pair for _, pair in longest])


def _find_mirror(
    points: np.ndarray, first: np.ndarray, second: np.ndarray, settings: ShapeSettings
) -> tuple[np.ndarray, float]:
    """The plane that the pairs of `points` at one depth in the hierarchy vote for, each by its width."""
    spans, middles = points[first] - points[second], (points[first] + points[second]) / 2
    widths = np.linalg.norm(spans, axis=1)
    if not widths.any():
        return np.array([1.0, 0.0, 0.0]), 0.0
    tried = np.argsort(-widths)[: settings.most_mirrors]
    tried = tried[widths[tried] > 0]
    best, agreeing = -1.0, tried[:1]
    for normal, middle in zip(normalise(spans[tried]), middles[tried], strict=True):
        skew = np.sqrt(np.maximum(widths**2 - (spans @ normal) ** 2, 0))
        misses = np.hypot(skew, 2 * (middles - middle) @ normal) / settings.max_asymmetry
        if (votes := float(np.sqrt(widths) @ np.maximum(1 - misses, 0))) > best:
            best, agreeing = votes, np.flatnonzero(misses < 0.5)
    normal = np.linalg.eigh(spans[agreeing].T @ spans[agreeing])[1][:, -1]
    return normal, float(np.median(middles[agreeing] @ normal))


def _trace_chains(hierarchy: BoneHierarchy, first: int, second: int) -> ChainPair:
    fork = hierarchy.find_common_ancestor(first, second)
    return ChainPair(fork, (*hierarchy.between(fork, first), first), (*hierarchy.between(fork, second), second))


def _measure_mismatch(hierarchy: BoneHierarchy, pair: ChainPair) -> tuple[float, int]:
    """How far the chains' links differ in length, and then how much their ends differ in their number of children."""
    lengths = [np.linalg.norm(np.diff(hierarchy.heads[list(chain)], axis=0), axis=1) for chain in pair[1:]]
    apart = np.abs(lengths[0] - lengths[1]).sum() / max(lengths[0].sum(), 1e-30)
    return round(float(apart), 2), abs(
        len(hierarchy.children[pair.first[-1]]) - len(hierarchy.children[pair.second[-1]])
    )
