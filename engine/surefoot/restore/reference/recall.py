"""Keeps the last few results of the slow steps that read a whole clip, for when only some of its frames are redone."""

import hashlib
from collections import deque
from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeVar

import numpy as np

from ...core.motion.motion import Motion
from ...core.scene.body import Body

T = TypeVar("T")

_kept: deque[tuple[bytes, Any]] = deque(maxlen=8)


def recall(name: str, compute: Callable[[], T], motion: Motion, *inputs: Any, is_redo: bool) -> T:
    """The result of the step `name`. It may depend only on the body's `motion`, and on the arrays `inputs`.

    Only a redo looks for an earlier result, so the time of a whole restore does not depend on what came before it.
    """
    body, digest = Body(motion.skeleton), hashlib.sha256(name.encode())
    shape = motion.skeleton.joints, body.point_offsets, body.point_radii
    for values in map(np.ascontiguousarray, (motion.rotations, motion.root, motion.fps, *shape, *inputs)):
        digest.update(repr((values.shape, values.dtype)).encode())
        digest.update(values.data)
    if is_redo and (known := dict(_kept.copy()).get(digest.digest())) is not None:
        return deepcopy(known)
    result = compute()
    _kept.append((digest.digest(), deepcopy(result)))
    return result
