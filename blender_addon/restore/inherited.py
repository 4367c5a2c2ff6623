"""A retargeted action keeps its source's `Interpretation`, so that every restore of it reads the motion alike."""

from dataclasses import replace

from bpy.types import Action, Object

from .. import compat
from ..bake.results import get_original
from ..core.options import Options
from ..core.rigs.transfer.interpretation import Interpretation
from ..rig.animation.curves import hash_curves

_TEXT_KEY, _CURVES_KEY = "surefoot_interpretation", "surefoot_interpreted_curves"


def store_interpretation(action: Action, interpretation: Interpretation, frames: range) -> None:
    action[_TEXT_KEY], action[_CURVES_KEY] = interpretation.to_json(), _fingerprint(action, frames)


def load_interpretation(armature: Object, frames: range) -> Interpretation | None:
    """None unless `armature` plays a retargeted action, as it was made and with all its `frames`."""
    action = get_original(armature)
    if not action or _TEXT_KEY not in action or action.get(_CURVES_KEY) != _fingerprint(action, frames):
        return None
    return Interpretation.from_json(action[_TEXT_KEY])


def apply_interpretation(options: Options, interpretation: Interpretation) -> Options:
    """The source has been repaired, so only the flaws that the animator marks on the new action are."""
    return replace(
        options,
        repair=options.repair and bool(options.flaws),
        infer_supports=options.infer_supports and interpretation.has_supports,
        soundness=interpretation.soundness,
    )


def _fingerprint(action: Action, frames: range) -> str:
    return f"{len(frames)} {hash_curves(compat.get_curves(action, action.surefoot.slot))}"
