"""The tuned numbers of ranges, loops and several characters. Lengths are an average adult's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EditingSettings:
    # Ranges
    edit_reach: float = 0.7  # s that are solved again before and after an edited contact
    range_context: float = 0.3  # s that are solved on each side of a range, and then dropped
    path_smoothing: float = 0.4  # s; a range follows the surrounding clip's path on time scales longer than this
    join_seconds: float = 0.4  # s over which the offset at a range's end fades
    join_acceleration: float = 4.0  # m/s^2; a large offset fades slowly enough to stay under this
    velocity_blend: float = 0.13  # s over which the velocities are matched at a range's end
    # Cycles
    in_place_radius: float = 0.25  # m; a clip whose pelvis stays within this may be a cycle in place
    slowest_treadmill: float = 0.3  # m/s that its steps must then imply
    steady_sway: float = 0.15  # m; a path that strays further from an even pace changes its pace
    loop_padding: float = 1.5  # s of a loop that are repeated before and after it
    loop_context: float = 1.0  # s of that padding that are solved
    closed_seam: float = 0.005  # m; a clip whose joints end this near to how they began is closed
    closed_travel: float = 0.03  # m within which a closed clip's travel is kept exactly
    widest_seam: float = 45.0  # degrees by which a joint may differ between a loop's ends
    travel_smoothing: float = 1.0  # s; slower movement of the pelvis is travel, and faster movement is sway
    # Several characters
    meeting_distance: float = 2.0  # m between two pelvises within which the bodies may touch
    deep_overlap: float = 0.06  # m of overlap of trunks or legs at which the paths are moved apart at once
    remaining_overlap: float = 0.02  # m of overlap left after changing the poses, at which the paths are moved too
    sidestep_seconds: float = 0.45  # s over which such a move is smoothed
    link_reach: float = 0.1  # m between two skins, within which one who needs a support finds it on the other
    link_force: float = 0.05  # body weights that the ground cannot give, from which a support is needed
    link_wander: float = 0.12  # m that the two parts may shift against each other meanwhile
    link_seconds: float = 0.3  # that they must stay together
    link_smoothing: float = 0.15  # s, of their offset, and of the load for the optimiser
    most_links: int = 4  # at one time


EDITING_SETTINGS = EditingSettings()
