"""A take is one bake: the armature's result, those of its correctives, and its markers. They switch together."""

import json
import uuid
from functools import lru_cache

from bpy.types import Action, Object, Scene

from ..core.errors import SurefootError
from ..core.report import Report, Restoration
from .correctives import corrective_keys, shape_keys_of
from .markers import add_markers, remove_markers
from .results import adopt, new_result, results_of, show_original, show_result


def new_take_id() -> str:
    return uuid.uuid4().hex


def keep_take(armature: Object, scene: Scene, result: Action, frames: range, restoration: Restoration) -> None:
    take = result.surefoot.take
    result.surefoot.report = json.dumps(restoration.report.to_dict())
    remove_markers(scene, {earlier.surefoot.take for earlier in results_of(armature)})
    add_markers(scene, take, restoration.report.helped_spans, frames)
    adopt(armature, result)
    for shape_keys in shape_keys_of(armature):
        show_original(shape_keys)
        if keys := corrective_keys(shape_keys, restoration.motion):
            adopt(shape_keys, new_result(shape_keys, take, frames, keys))


def show_take(armature: Object, result: Action) -> None:
    show_result(armature, result)
    for shape_keys in shape_keys_of(armature):
        for correctives in results_of(shape_keys):
            if correctives.surefoot.take == result.surefoot.take:
                show_result(shape_keys, correctives)


def hide_take(armature: Object) -> None:
    for owner in (armature, *shape_keys_of(armature)):
        show_original(owner)


def check_not_tweaking(armature: Object) -> None:
    """Blender lets nobody change the action of an owner while one of its NLA strips is being edited."""
    owners = (armature, *shape_keys_of(armature))
    if any(owner.animation_data and owner.animation_data.use_tweak_mode for owner in owners):
        raise SurefootError(f"An NLA strip of {armature.name} is being edited. Press Tab in the NLA editor.")


def report_of(result: Action) -> Report:
    return _parsed(result.surefoot.report)


@lru_cache(maxsize=1)  # the panel asks at every redraw
def _parsed(report: str) -> Report:
    return Report.from_dict(json.loads(report))
