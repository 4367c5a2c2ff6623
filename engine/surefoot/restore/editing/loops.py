"""Cycles. One that stays in place is solved as if on a treadmill, and a loop with some of itself before and after."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.errors import SurefootError
from ...core.formats.inference.travel import infer_travel
from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, transpose
from ...core.motion.skeleton import JOINT_NAMES
from ...core.options import Options
from ..blending import blend_difference
from ..contacts.spans import contacts_to_states, states_to_contacts

STAYING_REACH, SLOWEST_BELT = 0.25, 0.3
"""A cycle is in place if its pelvis stays within these metres while its steps would take it this many m/s."""
LAP_SECONDS = 1.5
"""Of a loop, added at each end."""
WIDEST_SEAM = 45.0
"""Degrees by which a joint may differ between a loop's ends."""
TRAVEL_SECONDS = 1.0
"""What the path does more slowly than this is travel, and the rest is sway."""


@dataclass(frozen=True)
class Cycle:
    """`belt` (3,): metres a frame that the steps of a clip in place would travel. `lap`: frames added at each end."""

    belt: np.ndarray
    lap: int
    in_place: bool

    @classmethod
    def of(cls, motion: Motion, options: Options) -> "Cycle":
        if options.loop:
            _check_seam(motion)
        belt, size = np.zeros(3), motion.skeleton.size
        stays = np.ptp(motion.root[:, :2], axis=0).max() < STAYING_REACH * size and not options.slide
        if stays and (walked := infer_travel(replace(motion, footage=None))):
            belt = (walked.root - motion.root)[-1] * [1, 1, 0] / (len(motion) - 1)
            belt *= np.linalg.norm(belt) * motion.fps > SLOWEST_BELT * size**0.5
        return cls(belt, round(LAP_SECONDS * motion.fps) * options.loop, options.in_place or bool(belt.any()))

    def on_belt(self, motion: Motion) -> Motion:
        return replace(motion, root=motion.root + np.outer(np.arange(len(motion)), self.belt))

    def unrolled(self, motion: Motion, options: Options) -> tuple[Motion, Options]:
        """What is solved. The clip itself begins at frame `lap`."""
        motion = self.on_belt(Motion(motion.rotations, motion.root, motion.fps, motion.skeleton))
        if not self.lap:
            return motion, options
        motion = _close_seam(motion)
        laps, frames = np.divmod(np.arange(-self.lap, len(motion) + self.lap), len(motion) - 1)
        if options.contacts is not None:
            options = replace(
                options, contacts=tuple(states_to_contacts(contacts_to_states(options.contacts, len(motion))[frames]))
            )
        root = motion.root[frames] + np.outer(laps, motion.root[-1] - motion.root[0])
        return replace(motion, rotations=motion.rotations[frames], root=root), options

    def closed(self, solved: Motion) -> Motion:
        return _close_seam(solved) if self.lap else solved

    def travel(self, solved: Motion, whole: bool) -> np.ndarray:
        """(T, 3) what to take out of the path. If only a part was solved, the rest must get back just what it had."""
        frames, path = np.arange(len(solved)), (solved.root - solved.root[0]) * [1, 1, 0]
        if not (self.in_place and whole):
            return np.outer(frames, self.belt)
        straight = np.outer(frames / frames[-1], path[-1])
        keeps_pace = np.ptp(path - straight, axis=0).max() < STAYING_REACH * solved.skeleton.size
        if self.lap or (self.belt.any() and keeps_pace):
            return straight
        reach = round(4 * TRAVEL_SECONDS * solved.fps)
        bends = np.pad(path - straight, ((reach, reach), (0, 0)), mode="reflect", reflect_type="odd")
        return straight + gaussian_filter1d(bends, TRAVEL_SECONDS * solved.fps / 3, axis=0)[reach:-reach]


def _close_seam(motion: Motion) -> Motion:
    """With the last pose and height brought to the first's, a little in every frame."""
    first = replace(motion[:1], root=np.array([[*motion.root[-1, :2], motion.root[0, 2]]]))
    return blend_difference(motion, motion[-1:], first, np.linspace(0, 1, len(motion)))


def _check_seam(motion: Motion) -> None:
    seam = np.degrees(np.linalg.norm(matrix_to_rotvec(transpose(motion.rotations[0]) @ motion.rotations[-1]), axis=1))
    if seam.max() > WIDEST_SEAM:
        raise SurefootError(
            f"The clip cannot loop: its {JOINT_NAMES[seam.argmax()]} ends {seam.max():.0f} degrees from how it begins. "
            "Cut it so that the last frame repeats the first."
        )
