"""What an experiment may change about the method. A scene's own settings are on its characters."""

from dataclasses import dataclass

from .prior import Prior


@dataclass(frozen=True)
class DropSettings:
    """The three switches are the paper's ablations. Without a `prior`, the shipped one is used."""

    prior_mean: bool = False
    contact_and_range: bool = True
    soft_correction: bool = True
    prior: Prior | None = None
    samples: int = 32
    iterations: int = 6


DEFAULT_SETTINGS = DropSettings()
