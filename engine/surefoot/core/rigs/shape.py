"""Recognise a biped by its shape.

Each pair of mirrored chains is read as a leg and as an arm, with the three joints that suit that best. The legs and the
arms that make the likeliest body together are taken. Costs are roughly negative log likelihoods, and names lower them.
"""

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from ..motion.transforms import normalise
from ..scene.body import SIDES
from .hierarchy import BoneHierarchy
from .limb_ends import find_toe
from .names import LIMBS, PARTS, BoneLabel
from .settings import SHAPE_SETTINGS, ShapeSettings
from .symmetry import ChainPair, Symmetry, find_symmetry

LEG, ARM = LIMBS


class _Limb(NamedTuple):
    """`links` index the chains at the limb's three joints, and `joints` (3, 3) are their places on the first chain.

    A last link beyond the chain is an end that has no bone.
    """

    cost: float
    pair: ChainPair
    links: tuple[int, ...]
    joints: np.ndarray


def find_limbs_by_shape(
    hierarchy: BoneHierarchy, labels: list[BoneLabel], settings: ShapeSettings = SHAPE_SETTINGS
) -> dict[str, int | None]:
    """The bones of the limbs, the toes, the collars and the head, by joint name. Empty if the rig is no biped."""
    if len(bones := _list_body_bones(hierarchy)) < len(LEG + ARM):
        return {}
    symmetry = find_symmetry(hierarchy, bones, settings)
    readings = [
        [_read_limb(hierarchy, labels, symmetry, pair, limb, settings) for limb in LIMBS] for pair in symmetry.pairs
    ]
    bodies = [(one[0], other[1]) for one, other in permutations(readings, 2)]
    costs = [_rate_body(hierarchy, symmetry, bones, *body, settings) for body in bodies]
    if min(costs, default=np.inf) > settings.max_cost:
        return {}
    leg, arm = bodies[int(np.argmin(costs))]

    found: dict[str, int | None] = {}
    for side, leg_chain, arm_chain in zip(SIDES, leg.pair[1:], arm.pair[1:], strict=True):
        for parts, links, chain in ((LEG, leg.links, leg_chain), (ARM, arm.links, arm_chain)):
            found |= {f"{side}_{part}": (*chain, None)[link] for part, link in zip(parts, links, strict=True)}
        found[f"{side}_collar"] = arm_chain[0] if arm.links[0] else None
        found[f"{side}_foot"] = find_toe(hierarchy, leg_chain[leg.links[2] :])
    found["head"] = _find_head(hierarchy, labels, symmetry, arm, _find_up(symmetry, leg, arm), settings)
    return found


def _list_body_bones(hierarchy: BoneHierarchy) -> np.ndarray:
    """All bones but the branches that move no skin, such as IK controls. An end bone under skin is kept."""
    if hierarchy.skin is None:
        return np.arange(len(hierarchy.names))
    carries = hierarchy.skin.shares > 0
    ends = [parent is not None and carries[parent] for parent in hierarchy.parents]
    for bone, parent in reversed(list(enumerate(hierarchy.parents))):
        if parent is not None:
            carries[parent] |= carries[bone]
    return np.flatnonzero(carries | ends)


def _read_limb(
    hierarchy: BoneHierarchy,
    labels: list[BoneLabel],
    symmetry: Symmetry,
    pair: ChainPair,
    parts: tuple[str, ...],
    settings: ShapeSettings,
) -> _Limb:
    chain = pair.first[: settings.most_links]
    pair = ChainPair(pair.fork, chain, pair.second[: len(chain)])
    points = np.vstack([hierarchy.heads[list(chain)], hierarchy.locate_limb_end(*chain[-2:])])
    along = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    forks = [_count_digits(hierarchy, bone) > 1 for bone in chain]
    best = _Limb(np.inf, pair, (0, 1, 2), points[:3])
    for links in combinations(range(len(points)), 3):
        top, middle, end = links
        upper, lower = np.linalg.norm(np.diff(points[list(links)], axis=0), axis=1)
        if min(upper, lower) <= 1e-3 * along[-1]:
            continue
        length, has_end = upper + lower, end < len(chain)
        cost = (np.log(upper / lower) / settings.ratio_spread) ** 2 / 2
        for start, stop in ((top, middle), (middle, end)):  # bones between the joints only twist, so they are in line
            offsets = points[start + 1 : stop] - points[start]
            aside = np.linalg.norm(np.cross(offsets, normalise(points[stop] - points[start])), axis=1)
            cost += settings.crooked_cost * aside.sum() / length + settings.twist_cost * min(len(offsets), 1)
            # They also divide it evenly, unless they begin at a joint.
            shares = np.linalg.norm(offsets, axis=1) / np.linalg.norm(points[stop] - points[start])
            gaps = np.minimum(shares, 1 - shares)
            cost += settings.fork_cost * ((gaps > settings.twist_gaps[0]) & (gaps < settings.twist_gaps[1])).any()
        beyond = max(along[-2] - along[end], 0) / length
        cost += settings.leftover_cost * (along[top] / length + max(beyond - settings.usual_extremity, 0))
        # A limb begins beside the midline. A collar, or a bone that only offsets a hip, begins on it.
        cost += settings.midline_cost * max(
            1 - symmetry.sideways[chain[top]] / length / settings.least_width[parts == ARM], 0
        )
        cost += settings.no_end_cost[parts == ARM] * (not has_end) + settings.link_cost * (top + middle + end)
        cost += settings.fork_cost * (any(forks[middle + 1 : end]) - (parts == ARM and has_end and forks[end]))
        if parts == LEG and end < len(chain) - 1:
            foot, shin = normalise(points[-2] - points[end]), normalise(points[end] - points[middle])
            cost -= settings.foot_gain * min(float(np.linalg.norm(np.cross(foot, shin))) / settings.foot_sine, 1)
        named = zip(parts, (chain[link] for link in links if link < len(chain)), strict=False)
        cost -= settings.name_gain * sum(labels[bone].part in PARTS[part] for part, bone in named)
        if cost < best.cost:
            best = _Limb(cost, pair, links, points[list(links)])
    return best


def _count_digits(hierarchy: BoneHierarchy, bone: int) -> int:
    """The children that have children of their own. Twist bones and markers have none."""
    return sum(bool(hierarchy.children[child]) for child in hierarchy.children[bone])


def _flatten(vector: np.ndarray, symmetry: Symmetry) -> np.ndarray:
    return np.asarray(vector - (vector @ symmetry.normal) * symmetry.normal)


def _find_up(symmetry: Symmetry, leg: _Limb, arm: _Limb) -> np.ndarray:
    return normalise(_flatten(arm.joints[0] - leg.joints[0], symmetry))


def _rate_body(
    hierarchy: BoneHierarchy, symmetry: Symmetry, bones: np.ndarray, leg: _Limb, arm: _Limb, settings: ShapeSettings
) -> float:
    if not np.isfinite(leg.cost + arm.cost) or arm.pair.fork is None or arm.pair.fork == leg.pair.fork:
        return np.inf
    up, trunk = _find_up(symmetry, leg, arm), np.linalg.norm(_flatten(arm.joints[0] - leg.joints[0], symmetry))
    leg_length, arm_length = (np.linalg.norm(np.diff(limb.joints, axis=0), axis=1).sum() for limb in (leg, arm))
    if trunk < 1e-3 * leg_length:
        return np.inf
    legs, arms = (normalise(limb.joints[2] - limb.joints[0]) for limb in (leg, arm))
    cost = leg.cost + arm.cost
    cost += sum(
        (np.log(length / trunk / usual) / settings.length_spread) ** 2 / 2
        for length, usual in ((leg_length, settings.usual_leg), (arm_length, settings.usual_arm))
    )
    # Four legs are a body too, so that they can be refused by name.
    cost += settings.direction_cost * min(1 + legs @ up, 1 - legs @ arms + settings.on_all_fours)
    # Arms point sideways or down. Capes and wings trail behind, and ears and horns point up.
    cost += (
        settings.direction_cost
        / 2
        * (max(arms @ up, 0) + (arms @ np.cross(up, symmetry.normal)) ** 2 * (legs @ up) ** 2)
    )
    # The feet are the lowest part, unlike a skirt, and there is a head above the shoulders, unlike above plaits.
    heights = hierarchy.heads[bones] @ up
    lowest = heights[symmetry.sideways[bones] > 0].min()
    cost += settings.direction_cost * max((leg.joints[2] @ up - lowest) / leg_length - settings.usual_extremity, 0)
    cost += settings.headless_cost * (not _trace_neck(hierarchy, symmetry, arm, up, settings))
    cost += settings.fork_cost * (leg.pair.fork is not None and arm.pair.fork in hierarchy.ancestors(leg.pair.fork))
    for limb, length in ((leg, leg_length), (arm, arm_length)):
        first, second = (list(chain[: limb.links[2] + 1]) for chain in limb.pair[1:])
        mirrored = hierarchy.heads[first] - 2 * np.outer(symmetry.sideways[first], symmetry.normal)
        cost += settings.asymmetry_cost * np.linalg.norm(mirrored - hierarchy.heads[second], axis=1).max() / length
        if hierarchy.skin is not None:
            share = hierarchy.skin.shares[hierarchy.list_subtree(limb.pair.first[limb.links[0]])].sum()
            cost += settings.bare_cost * max(1 - share / settings.least_limb_share, 0)
    return float(cost)


def _trace_neck(
    hierarchy: BoneHierarchy, symmetry: Symmetry, arm: _Limb, up: np.ndarray, settings: ShapeSettings
) -> list[int]:
    """The chain that rises along the midline from where the arms fork."""
    width, heights = symmetry.sideways[arm.pair.first[arm.links[0]]], hierarchy.heads @ up
    shares = np.ones(len(heights)) if hierarchy.skin is None else hierarchy.skin.shares
    chain = [arm.pair.fork or 0]
    while rising := [
        child
        for child in hierarchy.children[chain[-1]]
        if child not in (arm.pair.first[0], arm.pair.second[0])
        and abs(symmetry.sideways[child]) < width / 3
        and heights[child] > heights[chain[-1]] - settings.midline * width
    ]:
        chain.append(max(rising, key=lambda child: (shares[hierarchy.list_subtree(child)].sum(), heights[child])))
    return chain[1:] if heights[chain[-1]] > arm.joints[0] @ up - width / 3 else []


def _find_head(
    hierarchy: BoneHierarchy,
    labels: list[BoneLabel],
    symmetry: Symmetry,
    arm: _Limb,
    up: np.ndarray,
    settings: ShapeSettings,
) -> int | None:
    """The skull begins below the middle of its skin. Without skin, it has a face or a long link to its end bone."""
    if not (chain := _trace_neck(hierarchy, symmetry, arm, up, settings)):
        return None
    if named := [bone for bone in chain if labels[bone].part in PARTS["head"]]:
        return named[0]
    faces = (row for row, bone in enumerate(chain) if len(hierarchy.children[bone]) > settings.most_neck_children)
    chain = chain[: next(faces, len(chain)) + 1]
    above_neck = hierarchy.list_subtree(chain[0])
    if (skin := hierarchy.skin) and (whole := skin.shares[above_neck].sum()):
        middle = np.nansum(skin.shares[above_neck] * (skin.centres[above_neck] @ up)) / whole
        below_middle = [bone for bone in chain if hierarchy.heads[bone] @ up < middle] or chain[:1]
        return next(
            (bone for bone in below_middle[1:] if skin.shares[bone] > settings.skull_share * whole), below_middle[-1]
        )
    links = np.linalg.norm(np.diff(hierarchy.heads[chain], axis=0), axis=1)
    for bone, below, above in zip(chain[1:], links, links[1:], strict=False):
        if len(hierarchy.children[bone]) > 1 or above > settings.skull_length * below:
            return bone
    while chain[1:] and not np.linalg.norm(hierarchy.heads[chain[-1]] - hierarchy.heads[chain[-2]]) > 1e-3 * links[0]:
        chain.pop()  # an end bone with no offset
    return chain[-1]
