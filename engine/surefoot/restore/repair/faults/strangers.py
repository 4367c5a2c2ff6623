"""Find the frames in which a tracker followed someone else.

Jumps cut the clip into pieces. A piece that takes up the path of an earlier one shows the same person, so whatever lies
between the two does not. Pieces that follow each other without returning are joined clips, and stay.
"""

from itertools import compress, pairwise

import numpy as np

from ....core.motion.motion import Motion
from ..settings import JumpSettings, StrangerSettings
from .jumps import Jump, measure_reach, starts_again


def find_strangers(motion: Motion, jumps: list[Jump], reach: JumpSettings, settings: StrangerSettings) -> np.ndarray:
    """(T,) bool."""
    # Two people can stand alike, so the pose going on across one of a pair of jumps is no proof.
    suspect = [not jump.same_pose for jump in jumps]
    for index, (away, back) in enumerate(pairwise(jumps)):
        if away.same_pose != back.same_pose and _cancels(motion, away, back, settings):
            suspect[index] = suspect[index + 1] = True
    foreign, changes, jumps = np.zeros(len(motion), bool), list(compress(jumps, suspect)), []
    for jump in changes:
        if jump.after - jump.before > 1 and _returns_at_once(motion, jump, reach):
            foreign[jump.before + 1 : jump.after] = True  # a stranger who is seen for a frame or two
        else:
            jumps.append(jump)
    starts, stops = [0, *(jump.after for jump in jumps)], [*(jump.before + 1 for jump in jumps), len(motion)]
    tracks = {piece: [piece] for piece in range(len(starts))}
    track_of = list(tracks)
    for piece in range(2, len(starts)):
        for earlier in range(piece - 2, max(piece - settings.most_pieces, 0) - 1, -1):
            is_free = tracks[track_of[earlier]][-1] == earlier
            if is_free and _returns(motion, jumps[earlier], jumps[piece - 1], reach, settings):
                track_of[piece] = track_of[earlier]
                tracks[track_of[piece]] += tracks.pop(piece)
                break

    def count_frames(track: list[int]) -> int:
        return sum(stops[piece] - starts[piece] for piece in track)

    # A tracker mostly comes back to its own person, so a track that it returns to counts double.
    taken = np.zeros(len(motion), bool)
    ranked = sorted(tracks.values(), key=lambda track: -count_frames(track) * min(len(track), 2))
    for track in ranked:
        extent = slice(starts[track[0]], stops[track[-1]])
        is_clip = len(jumps) > 0 and starts_again(motion, jumps[max(track[0] - 1, 0)], reach)
        least = (settings.shortest_clip_seconds if is_clip else settings.longest_glimpse_seconds) * motion.fps
        if track is ranked[0] or not (taken[extent].any() or count_frames(track) < least):
            taken[extent] = True
            for piece, following in pairwise(track):
                foreign[stops[piece] : starts[following]] = True
        else:
            for piece in track:
                foreign[stops[piece - 1] if piece else 0 : starts[piece + 1] if piece < len(jumps) else None] = True
    return foreign


def _measure_stray(motion: Motion, away: Jump, back: Jump) -> float:
    """An adult's metres from where `back` lands to the course that `away` left. It may have slowed on that course."""
    step = motion.root[back.after] - motion.root[away.before]
    course = (back.after - away.before) * (away.entering + back.leaving) / 2
    share = np.clip(step @ course / max(course @ course, 1e-12), 0, 1)
    return float(np.linalg.norm(step - share * course)) / motion.skeleton.size


def _returns(motion: Motion, away: Jump, back: Jump, reach: JumpSettings, settings: StrangerSettings) -> bool:
    seconds, stray = (back.after - away.before) / motion.fps, _measure_stray(motion, away, back)
    if seconds > settings.longest_seconds or stray > measure_reach(seconds, reach):
        return False
    if starts_again(motion, away, reach):  # if the next one starts there too, they are a series of clips
        return not starts_again(motion, back, reach) and _cancels(motion, away, back, settings)
    return seconds < settings.plausible_seconds or _cancels(motion, away, back, settings)


def _cancels(motion: Motion, away: Jump, back: Jump, settings: StrangerSettings) -> bool:
    lengths = [np.linalg.norm(motion.root[jump.after] - motion.root[jump.before]) for jump in (away, back)]
    return bool(_measure_stray(motion, away, back) * motion.skeleton.size < settings.cancelled_share * min(lengths))


def _returns_at_once(motion: Motion, jump: Jump, reach: JumpSettings) -> bool:
    return _measure_stray(motion, jump, jump) < measure_reach((jump.after - jump.before) / motion.fps, reach)
