"""Dynamic similarity: a body s times as tall moves like an adult whose clock runs sqrt(s) times as fast."""

from dataclasses import replace

from ..core.motion.motion import Motion


def resized(motion: Motion, factor: float) -> Motion:
    """The same frames on a body `factor` times as large, at the rate that keeps gravity right."""
    skeleton = motion.skeleton.scaled(factor)
    return replace(motion, root=motion.root * factor, fps=motion.fps / factor**0.5, skeleton=skeleton)
