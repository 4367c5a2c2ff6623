"""Restore, from captured motions to ones that bodies could perform."""

from collections.abc import Mapping, Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from .core.motion.motion import Motion
from .core.option_checks import check_company
from .core.options import Options
from .core.progress import Enough, Progress, never_enough, no_progress, part, stage
from .core.report import Restoration
from .ptm.company import Member, make_way
from .ptm.performance import perform
from .role import Role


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
    check_company(motions)
    progress("Measuring", 0.0)
    roles = [
        Role(motion, Options(**{**choices, **own}))
        for motion, own in zip(motions, each or [{}] * len(motions), strict=True)
    ]
    members = {
        role: Member(role.scope.base or role.motion, role.options.start, first=role.scope.kept.start) for role in roles
    }
    results = {role: done for role in roles if (done := role.scope.unchanged)}
    working = [role for role in roles if role not in results]
    performing = [role for role in working if role.options.physics]
    company = [member for role, member in members.items() if not role.cycle.in_place]
    repaired_at, prepared_at, parted_at = _milestones(working)

    with threadpool_limits(1, "blas"):  # the matrices are too small to share between threads
        for role in working:
            role.repair(_turn(progress, 0.01, repaired_at, role, working))
            if role not in performing:
                results[role] = role.without_physics()
        for role in performing:
            step = _turn(progress, repaired_at, prepared_at, role, performing)
            members[role].prepared = role.prepare(
                step, members[role] in company and any(map(members[role].meets, company))
            )
        make_way(company, stage(progress, "Making way", prepared_at, parted_at))
        for role in performing:
            member, step = members[role], _turn(progress, parted_at, 0.98, role, performing)
            prepared = member.among(company)
            results[role] = role.finish(prepared, *perform(prepared, role.options, step, enough))
            member.motion, member.prepared = results[role].motion, None
    progress("Measuring", 1.0)
    return [results[role] for role in roles]


def _milestones(roles: list[Role]) -> tuple[float, float, float]:
    """The shares of the work that are done after repairing, preparing and making way."""
    if not any(role.options.physics for role in roles):
        return 0.98, 0.98, 0.98
    repaired_at = 0.5 if any(role.motion.footage and role.motion.footage.video for role in roles) else 0.06
    preparing = (0.05 if any(role.options.quality == "best" for role in roles) else 0.5) * (1 - repaired_at)
    return repaired_at, repaired_at + preparing * (0.7 if roles[1:] else 1), repaired_at + preparing


def _turn(progress: Progress, start: float, end: float, role: Role, roles: list[Role]) -> Progress:
    """One person's part of the work from `start` to `end`."""
    index = roles.index(role)
    return part(part(progress, start, end), index / len(roles), (index + 1) / len(roles))
