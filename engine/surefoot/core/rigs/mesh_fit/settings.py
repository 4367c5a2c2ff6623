"""The tuned numbers of the mesh fit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MeshFitSettings:
    """Lengths are metres on an average adult, and scale with the body, except for `tolerance`."""

    tolerance: float = 0.001
    """How far the mesh may reach below its capsules."""

    # Each capsule's thickness (`capsules`)
    max_distance: float = 0.25
    """From a capsule's axis. Vertices further out belong to a prop, a cape or hair."""
    max_bulk: float = 2.5
    """That distance is at least this many times the median of the part, so that a huge head or belly is kept whole."""
    slice_height: float = 0.05
    """A trunk capsule is fitted to the vertices within this distance above and below it."""
    min_vertices: int = 8
    """A part with fewer keeps its default capsule."""
    extent_quantiles: tuple[float, float] = (0.02, 0.98)
    """The quantiles of a part's vertices that are taken as its two sides."""

    # The soles (`feet`)
    leg_clearance: float = 0.03
    """At rest, the other capsules end at least this far above the soles, plus a third of their radius."""
    edge_radius: float = 0.015
    """Of the heel and the toes. They are thin, so that they reach into the corners of a sole."""
    min_radius: float = 0.008
    pitch_degrees: tuple[float, ...] = (5, 15, 25, 35, 45, 55, 65, 75)
    roll_degrees: tuple[float, ...] = (5, 15, 25, 35)
    """The tilts of a foot at which its capsules must touch the floor before its shoe does."""
    max_toe_out_degrees: int = 30
    """How far a shoe may point in or out in the rest pose."""

    # Enclosing the mesh (`enclosure`)
    floor_band: float = 0.08
    """A part within this height of the body's lowest point may come to touch the floor."""
    floor_tilt: float = 0.25
    """The slope by which the floor is also tilted each way, because physics will rotate each part a little."""
    upright_foot_cosine: float = 0.3
    """A foot whose up axis has a larger vertical component stands on its sole, which `feet` has fitted already."""
    fallen_bend_radians: float = 0.2
    """The standard deviation of a fallen body's joint angles, about each axis."""
    sample_frames: int = 300
    max_growth_steps: int = 16
    """For each part."""


MESH_FIT_SETTINGS = MeshFitSettings()


@dataclass(frozen=True)
class PlantingSettings:
    """Lengths are shares of the character's height."""

    passes: int = 2
    """A moved foot turns its shin, which moves the skin again."""
    fade_seconds: float = 0.1
    most_shift: float = 0.04
    most_lift: float = 0.1
    floor_band: float = 0.01
    """A planted foot this near to the floor is on it."""
    touch: float = 0.002
    least_glide: float = 0.06
    """Each second."""
    near_floor: float = 0.08
    soft_depth: float = 0.002
    """By which flesh may press into the floor."""


PLANTING_SETTINGS = PlantingSettings()
