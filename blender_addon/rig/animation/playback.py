"""What an object or its shape keys play: an action, NLA strips, or both."""

from bpy.types import ID, FCurve, NlaStrip

from ... import compat
from .curves import CurveChannel, has_channel, is_contact


def list_action_curves(owner: ID) -> list[FCurve]:
    animation = owner.animation_data
    return compat.get_curves(animation.action, compat.get_slot(animation)) if animation else []


def list_playing_strips(owner: ID) -> list[NlaStrip]:
    animation = owner.animation_data
    if not animation or not animation.use_nla:
        return []
    tracks = [track for track in animation.nla_tracks if track.is_solo] or animation.nla_tracks
    return [strip for track in tracks if not track.mute for strip in track.strips if not strip.mute]


def list_strip_curves(strip: NlaStrip) -> list[FCurve]:
    own = compat.get_curves(strip.action, compat.get_slot(strip))
    return own + [curve for inner in strip.strips for curve in list_strip_curves(inner)]


def list_all_curves(owner: ID) -> list[FCurve]:
    return list_action_curves(owner) + [
        curve for strip in list_playing_strips(owner) for curve in list_strip_curves(strip)
    ]


def find_keyed_frames(owner: ID, paths: tuple[str, ...]) -> range:
    """The scene frames over which channels that begin with one of `paths` move; empty if none does."""

    def is_moving(curve: FCurve) -> bool:
        points = len(curve.keyframe_points) + len(curve.sampled_points)
        return points > 1 and not (curve.mute or is_contact(curve)) and curve.data_path.startswith(paths)

    spans = [tuple(curve.range()) for curve in list_action_curves(owner) if is_moving(curve)]
    for strip in list_playing_strips(owner):
        if any(map(is_moving, list_strip_curves(strip))):
            spans.append((strip.frame_start, strip.frame_end))
    return enclose_spans(spans)


def is_cyclic(owner: ID, paths: tuple[str, ...]) -> bool:
    """Whether the action cycles a channel that begins with one of `paths`."""
    curves = (curve for curve in list_action_curves(owner) if not curve.mute and curve.data_path.startswith(paths))
    return any(each.type == "CYCLES" and not each.mute for curve in curves for each in curve.modifiers)


def enclose_spans(spans: list[tuple[float, ...]]) -> range:
    """The whole frames from the earliest start to the latest end."""
    if not spans:
        return range(0)
    return range(round(min(start for start, _ in spans)), round(max(end for _, end in spans)) + 1)


def list_blended_channels(owner: ID) -> list[CurveChannel]:
    """The active action's channels if it is blended with the NLA strips under it, and otherwise none.

    A result always replaces what is under it, so it cannot reuse these curves: it needs the values that the blend
    gave.
    """
    animation = owner.animation_data
    if not animation:
        return []
    blend = animation.action_blend_type, animation.action_influence, animation.action_extrapolation
    if blend == ("REPLACE", 1.0, "HOLD"):
        return []
    channels = (CurveChannel.from_curve(curve) for curve in list_action_curves(owner) if not curve.mute)
    return [channel for channel in channels if has_channel(owner, channel)]
