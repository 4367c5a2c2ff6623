"""A take is one bake: the armature's result, those of its correctives, and its markers. They switch together."""

import json
import uuid
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from bpy.types import Action, Object, Scene

from ..core.errors import SurefootError
from ..core.report import Report
from .correctives import shape_keys_of
from .curves import Keys
from .drafts import Draft
from .markers import add_markers, remove_markers
from .records import RESTORED, Kind
from .results import adopt, discard_results, new_result, results_of, show_result, show_source

T = TypeVar("T")


def new_take_id() -> str:
    return uuid.uuid4().hex


class Take(NamedTuple):
    """Made, and not yet shown. `correctives` has a draft and its keys for each address of shape keys."""

    result: Action
    correctives: dict[int, tuple[Draft, Keys]]


def mark_helped_spans(armature: Object, scene: Scene, result: Action, frames: range, report: Report) -> None:
    """Call it before `keep_take`, while the earlier takes can still be found."""
    remove_markers(scene, {earlier.surefoot.take for earlier in results_of(armature)})
    add_markers(scene, result.surefoot.take, report.physics.helped_spans if report.physics else [], frames)


def keep_take(armature: Object, take: Take) -> None:
    kind, take_id = take.result.surefoot.kind, take.result.surefoot.take
    adopt(armature, take.result)
    for shape_keys in shape_keys_of(armature):
        show_source(shape_keys, kind)
        if drafted := take.correctives.get(shape_keys.as_pointer()):
            adopt(shape_keys, new_result(shape_keys, kind, take_id, *drafted))


def discard_take(armature: Object, kind: Kind) -> None:
    for owner in (armature, *shape_keys_of(armature)):
        discard_results(owner, kind)


def show_take(armature: Object, result: Action) -> None:
    hide_take(armature)
    show_result(armature, result)
    for shape_keys in shape_keys_of(armature):
        for correctives in results_of(shape_keys):
            if correctives.surefoot.take == result.surefoot.take:
                show_result(shape_keys, correctives)


def hide_take(armature: Object) -> None:
    for owner in (armature, *shape_keys_of(armature)):
        show_source(owner, RESTORED)


def check_not_tweaking(armature: Object) -> None:
    """Blender lets nobody change the action of an owner while one of its NLA strips is being edited."""
    owners = (armature, *shape_keys_of(armature))
    if any(owner.animation_data and owner.animation_data.use_tweak_mode for owner in owners):
        raise SurefootError(f"An NLA strip of {armature.name} is being edited. Press Tab in the NLA editor.")


def per_take(read: Callable[[Action], T]) -> Callable[[Action], T]:
    """Remembers what was read from the latest take's record. Panels ask at every redraw, and it can be megabytes."""
    known: dict[str, T] = {}

    def remembered(result: Action) -> T:
        if (take := result.surefoot.take) not in known:
            known.clear()
            known[take] = read(result)
        return known[take]

    return remembered


@per_take
def report_of(result: Action) -> Report:
    return Report.from_dict(json.loads(result.surefoot.report))
