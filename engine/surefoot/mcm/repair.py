"""Repair: find the flaws, undo or regenerate them, and take the noise out of the rest."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..core.errors import CancelledError, SurefootError
from ..core.flaws import Flaw
from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.progress import Progress, part, stage
from .detection import Findings, detect
from .inbetweener.conditions import DOUBT_FRAMES
from .inbetweener.guess import guessed
from .keypoint_fit import fitted
from .kinds import hidden_by
from .parts import PART_OF_JOINT, PATH
from .polish import polished
from .rate import NETWORK_FPS, NetworkRate
from .swaps import find_swaps, unswapped
from .witness import Witness


def repair(motion: Motion, options: Options, progress: Progress) -> tuple[Motion, Findings]:
    """The animator's `options.flaws` stand in for those that would be found."""
    progress("Finding flaws", 0.0)
    notes: list[str] = []
    witness = Witness(motion, options, notes, progress)
    swaps = find_swaps(motion, witness.footage)
    if options.flaws is None:
        flaws = detect(motion, swaps, witness, notes, part(progress, 0.1, 0.4))
    else:
        flaws = sorted(options.flaws, key=lambda flaw: flaw.first)

    undone = [swap for swap in swaps if any(_same_flaw(swap.flaw, flaw) for flaw in flaws)]
    result = replace(unswapped(motion, undone), footage=witness.footage, missing=None)
    exact = {swap.flaw for swap in undone}
    lost = [flaw for flaw in flaws if flaw not in exact]
    hidden = hidden_by(lost, len(motion))
    progress("Steadying the pose", 0.4)
    # The polisher is given a sound guess in place of the flaws, and the in-betweener then has a cleaner context.
    (rotations,), (root,) = guessed(result.rotations[None], result.root[None], hidden[None])
    result = polished(replace(result, rotations=rotations, root=root))
    if lost:
        result = _regenerated(result, lost, witness, options, notes, part(progress, 0.5, 0.9))
    if witness.footage and witness.footage.keypoints is not None:
        progress("Fitting the keypoints", 0.9)
        depth = np.stack([distance_transform_edt(np.pad(column, 1))[1:-1] for column in hidden.T], axis=1)
        doubt = 1 - np.exp(-depth * NETWORK_FPS / motion.fps / DOUBT_FRAMES)
        result = fitted(result, witness.footage, doubt[:, PART_OF_JOINT])
    return replace(result, footage=motion.footage), Findings(flaws, notes)


def _same_flaw(found: Flaw, listed: Flaw) -> bool:
    """Also once the animator has moved its ends."""
    return found.kind == listed.kind and found.first <= listed.last and listed.first <= found.last


def _regenerated(
    motion: Motion, lost: list[Flaw], witness: Witness, options: Options, notes: list[str], progress: Progress
) -> Motion:
    progress("Loading the repair", 0.0)
    from .regeneration import mask_features, regenerated  # torch takes a second to import

    rate, hidden, takes = NetworkRate.of(motion), hidden_by(lost, len(motion)), np.zeros(len(motion), int)
    for flaw in lost:
        takes[flaw.first : flaw.last + 1] = flaw.take
    unknown = rate.largest_near(hidden)
    # Every second frame, as in training. Where the path is missing, so is the place to look.
    rows = np.flatnonzero(unknown.any(1) & ~unknown[:, PATH])[::2]
    frames = rate.frames[rows].astype(int)
    features = {}
    if masks := witness.masks(motion, frames, hidden.sum(1) == 0, part(progress, 0.0, 0.7)):
        try:
            features = mask_features(motion, masks, options.download, stage(progress, "Reading the masks", 0.7, 0.8))
        except CancelledError:
            raise
        except SurefootError as error:
            notes.append(f"The masks did not guide the repair. {error}")
    by_row = {
        row: features[frame] for row, frame in zip(rows.tolist(), frames.tolist(), strict=True) if frame in features
    }
    report = stage(progress, "Regenerating", 0.8, 1.0)
    new = rate.restored(regenerated(rate.sampled(motion), unknown, rate.largest_near(takes), by_row, report))
    return replace(
        motion,
        rotations=np.where(hidden[:, PART_OF_JOINT, None, None], new.rotations, motion.rotations),
        root=np.where(hidden[:, [PATH]], new.root, motion.root),
    )
