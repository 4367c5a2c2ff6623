"""An armature's list of flawed spans. It belongs to one clip, and follows that clip along the timeline."""

from collections.abc import Iterable

from bpy.types import Object

from ...bake.records import add_entry
from ...bake.results import get_original
from ...core.flaws import Flaw
from ..clip_spans import move_rows, plays_clip


def has_flaw_list(armature: Object) -> bool:
    """Whether there is a list, and the armature still plays the clip that it was made for."""
    return plays_clip(armature, armature.surefoot_repair)


def read_flaws(armature: Object, frames: range) -> list[Flaw]:
    """The parts of the spans that lie in the scene's `frames`, counted from the first of those."""
    return [flaw for flaw in _read_all_flaws(armature, frames) if flaw.first <= flaw.last]


def get_active_flaw(armature: Object, frames: range) -> Flaw | None:
    """The selected span, as `read_flaws` gives it."""
    flaws = _read_all_flaws(armature, frames)[: armature.surefoot_repair.active_span + 1]
    return flaws[-1] if flaws and flaws[-1].first <= flaws[-1].last else None


def read_kept_flaws(armature: Object, frames: range) -> tuple[Flaw, ...] | None:
    """The flaws that a restore must repair, or None if it is to find them itself."""
    return (
        tuple(read_flaws(armature, frames)) if has_flaw_list(armature) and armature.surefoot_repair.keep_list else None
    )


def write_flaws(armature: Object, frames: range, flaws: Iterable[Flaw], keep: bool) -> None:
    """Replaces the list with `flaws`, which count from the first of the clip's `frames`."""
    settings = armature.surefoot_repair
    settings.spans.clear()
    for flaw in sorted(flaws, key=lambda flaw: flaw.first):
        span = add_entry(settings.spans)
        span.first_row, span.last_row, span.kind, span.take = flaw.first, flaw.last, flaw.kind, flaw.take
    is_list = keep or len(settings.spans) > 0
    settings.action, settings.keep_list, settings.notes = get_original(armature) if is_list else None, keep, ""
    settings.anchor.record(armature, frames if is_list else range(0))


def _read_all_flaws(armature: Object, frames: range) -> list[Flaw]:
    """One flaw for each span. For a span outside `frames`, `last` is less than `first`."""
    if not has_flaw_list(armature):
        return []
    settings = armature.surefoot_repair
    return [
        Flaw(*move_rows(armature, settings.anchor, span.first_row, span.last_row, frames), span.kind, span.take)
        for span in settings.spans
    ]
