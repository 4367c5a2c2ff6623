"""A take is all that one bake makes for a character: its result and its correctives' results. They switch together."""

import json
import uuid
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from bpy.types import Action, Object

from ..core.report import Report
from ..core.scene.limits import MOST_CHARACTERS
from ..rig.animation.curves import Keys
from ..rig.animation.drafts import DraftBlock
from ..rig.correctives import list_shape_keys
from .records import RESTORED, ResultKind
from .results import discard_results, draft_to_result, install_result, list_results, show_result, show_source

T = TypeVar("T")


def make_take_id() -> str:
    return uuid.uuid4().hex


class BakedTake(NamedTuple):
    """A take that is not shown yet.

    `correctives` has a draft and its keys for the address of each mesh's shape keys.
    """

    result: Action
    correctives: dict[int, tuple[DraftBlock, Keys]]


def install_take(armature: Object, take: BakedTake) -> None:
    kind, take_id = take.result.surefoot.kind, take.result.surefoot.take
    install_result(armature, take.result)
    for shape_keys in list_shape_keys(armature):
        show_source(shape_keys, kind)
        if drafted := take.correctives.get(shape_keys.as_pointer()):
            install_result(shape_keys, draft_to_result(shape_keys, kind, take_id, *drafted))


def discard_take(armature: Object, kind: ResultKind) -> None:
    for owner in (armature, *list_shape_keys(armature)):
        discard_results(owner, kind)


def show_take(armature: Object, result: Action) -> None:
    hide_take(armature)
    show_result(armature, result)
    for shape_keys in list_shape_keys(armature):
        for correctives in list_results(shape_keys):
            if correctives.surefoot.take == result.surefoot.take:
                show_result(shape_keys, correctives)


def hide_take(armature: Object) -> None:
    for owner in (armature, *list_shape_keys(armature)):
        show_source(owner, RESTORED)


def cache_by_take(read: Callable[[Action], T]) -> Callable[[Action], T]:
    """Caches `read` for the latest takes, as many as are restored together.

    Panels ask at every redraw, and a record can be megabytes.
    """
    known: dict[str, T] = {}

    def read_cached(result: Action) -> T:
        if (take := result.surefoot.take) not in known:
            if len(known) > MOST_CHARACTERS:
                del known[next(iter(known))]
            known[take] = read(result)
        return known[take]

    return read_cached


@cache_by_take
def load_report(result: Action) -> Report:
    return Report.from_dict(json.loads(result.surefoot.report))
