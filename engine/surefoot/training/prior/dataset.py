"""The frames that the motion prior learns from: variants of locomotion clips, and stumbles from each variant."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...core.drop.character.particles import FEET, is_planted, measure_standing_heights, norm
from ...core.motion.motion import Motion
from ..data.contact_labels import label_foot_contacts
from .config import PriorTrainingConfig
from .episodes import draw_episodes
from .reflexes import Reflexes
from .stumbles import simulate_stumbles


class PriorDataset(NamedTuple):
    """The frames of the clips and then of the stumbles, end to end."""

    positions: np.ndarray  # (T, 22, 3)
    contacts: np.ndarray  # (T, 4) of the heels, then the balls
    standing_heights: np.ndarray  # (T, 4)
    goal: np.ndarray  # (T,) the row of the undisturbed clip at the same time
    last: np.ndarray  # (T,) that clip's last row
    usable: np.ndarray  # (T,) whether the step to the next frame may be learned from
    stumbling: np.ndarray  # (T,)

    def list_training_rows(self, recovery_distance: float) -> np.ndarray:
        """The usable rows. Those with a foot over `recovery_distance` metres from its goal, and those around a
        step that the goal does not take, are listed several times.
        """
        feet = self.positions[:, FEET] - self.positions[:, :1]
        recovering = norm(feet - feet[self.goal]).max((1, 2)) > recovery_distance
        planted = is_planted(self.contacts)
        stepping = maximum_filter1d(planted[self.goal].all(1) & ~planted.all(1), 5)
        return np.repeat(np.arange(len(recovering)), self.usable * (1 + 2 * recovering + 2 * stepping))


def build_dataset(clips: list[Motion], config: PriorTrainingConfig, random: np.random.Generator) -> PriorDataset:
    lengths = np.array([len(clip) for clip in clips])
    firsts = np.cumsum(lengths) - lengths

    def tabulate(motion: Motion, clip: int, start: int, disturbed: np.ndarray, stumbling: bool) -> PriorDataset:
        frames = np.arange(len(motion))
        has_neighbours = (frames > 0) & (frames < len(motion) - 1) & (start + frames < lengths[clip] - 6)
        return PriorDataset(
            motion.in_world()[0].astype(np.float32),
            label_foot_contacts(motion),
            np.tile(measure_standing_heights(motion.skeleton).astype(np.float32), (len(motion), 1)),
            firsts[clip] + start + frames,
            np.full(len(motion), firsts[clip] + lengths[clip] - 1),
            has_neighbours & ~np.roll(disturbed, -1),
            np.full(len(motion), stumbling),
        )

    parts = [tabulate(clip, index, 0, np.zeros(len(clip), bool), False) for index, clip in enumerate(clips)]
    counts = [2 + len(clip) // config.frames_per_stumble for clip in clips]
    episodes = draw_episodes(lengths, counts, config.max_push_speed, random)
    for stumble in simulate_stumbles(clips, episodes, config, Reflexes()):
        parts.append(tabulate(stumble.motion, stumble.clip, stumble.start, stumble.disturbed, True))
    return PriorDataset(*map(np.concatenate, zip(*parts, strict=True)))
