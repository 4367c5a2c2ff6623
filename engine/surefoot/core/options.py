"""What a restore can be asked for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .flaws import Flaw


@dataclass(frozen=True)
class Options:
    """
    floor_height: metres.
    repair, physics: the two halves of a restore. Either can be left out.
    flaws: the spans to regenerate. None finds them.
    quality: "best" also adapts the controller to the clip, for at most `budget_seconds`.
    policy: one that the user trained, in place of the shipped one.
    download: whether the models that read a video may be fetched from the hub.
    sam_checkpoint: SAM's weights, in place of the hub's.
    """

    floor_height: float = 0.0
    repair: bool = True
    physics: bool = True
    flaws: tuple[Flaw, ...] | None = None
    quality: Literal["fast", "best"] = "fast"
    budget_seconds: float | None = None
    policy: Path | None = None
    download: bool = True
    sam_checkpoint: Path | None = None
