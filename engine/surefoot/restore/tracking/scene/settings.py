"""The tuned numbers of the simulator's scene. Lengths are an average adult's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SceneSettings:
    # Obstacles
    reach: float = 0.12  # m from the target's skin, within which a surface steers a point
    solid_reach: float = 0.06  # m, the same for the triangles that the body can collide with
    excused_depth: float = 0.02  # m; a limb that the target has deeper in a prop passes through it
    most_prisms: tuple[int, int] = (1200, 8)  # of a mesh, and more for each frame. The nearest are then widened
    narrowest_prism: tuple[float, float] = (0.01, 0.04)  # m from middle to corner, before and after that
    prism_depths: tuple[float, float] = (0.015, 0.05)  # m, of a sheet, and at most of a solid
    least_friction: float = 0.002
    smallest_support: float = 0.14  # m across an inferred one, since a simulated foot lands a little off
    pad_size: tuple[float, float, float] = (0.16, 0.16, 0.04)  # m, of an unseen support under one point
    # Surfaces
    touching: float = 0.004  # m; a foot that is further from a steep face is steered by the ground
    most_hover: float = 0.03  # m by which a part that is down may miss its surface, and still be brought to it
    brace_willingness: float = 0.05  # to bear on a wall, a grip or a person, where that to bear on the ground is 1
    # Holds
    person_firmness: float = 0.25  # of a hold on another person, who gives way, against one on a prop
    person_closing: float = 0.2  # s in which it gets that firm
    # Slides
    slip_speed: float = 0.05  # m/s from which a point of a sliding part slips more than it sticks
    frictions: tuple[float, ...] = (1.0, 0.7, 0.5, 0.35, 0.2, 0.1, 0.05, 0.02, 0.002)  # that the floor may have there
    friction_gain: float = 0.01  # body weights more of the motion that a lower friction must explain
    slide_gap_seconds: float = 1.0  # within which two slides are on the same floor
    patch_margin: float = 0.25  # m of that floor around them
    floor_depth: float = 0.1  # m, of the slabs that the floor is then made of


SCENE_SETTINGS = SceneSettings()
