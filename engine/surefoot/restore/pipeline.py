"""Restore, from captured motions to ones that bodies could perform."""

from collections.abc import Mapping, Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from ..core.motion.motion import Motion
from ..core.option_checks import check_characters
from ..core.options import Options
from ..core.progress import Enough, Progress, never_enough, no_progress
from ..core.report import Restoration
from .editing.multi_character import resolve_overlaps
from .pace import Pace
from .role import Role
from .settling import track_and_settle


def restore(
    motion: Motion, *, progress: Progress = no_progress, enough: Enough = never_enough, **choices: Any
) -> Restoration:
    """Repair `motion` and re-perform it, from the same first place and heading. `choices` are those of `Options`."""
    return restore_together([motion], progress=progress, enough=enough, **choices)[0]


def restore_together(
    motions: Sequence[Motion],
    *,
    each: Sequence[Mapping[str, Any]] | None = None,
    progress: Progress = no_progress,
    enough: Enough = never_enough,
    **choices: Any,
) -> list[Restoration]:
    """Several people on one floor, who keep out of each other. `each` holds the choices that are one person's alone."""
    own = each or [{}] * len(motions)
    check_characters(motions, own)
    progress("Measuring", 0.0)
    roles = [Role(motion, Options(**{**choices, **its})) for motion, its in zip(motions, own, strict=True)]
    company = [role.member for role in roles if not role.cycle.in_place]
    results = {role: done for role in roles if (done := role.scope.unchanged)}
    pace = Pace(progress, [role for role in roles if role not in results])

    with threadpool_limits(1, "blas"):  # the matrices are too small to share between threads
        for role, step in pace.repairing():
            role.repair(step)
            if not role.options.physics:
                results[role] = role.without_physics()
        for role, step in pace.preparing():
            role.prepare(company, step)
        resolve_overlaps(company, pace.making_way())
        for role, step in pace.performing():
            prepared = role.member.among(company)
            performed = track_and_settle(prepared, role.options, step, enough)
            step("Measuring", 1.0)
            results[role] = role.finish(prepared, *performed)
    progress("Measuring", 1.0)
    return [results[role] for role in roles]
