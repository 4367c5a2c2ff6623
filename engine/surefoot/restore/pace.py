"""Which part of a restore's progress each person's steps take."""

from collections.abc import Callable

from ..core.progress import Progress, bind_stage, scale_progress
from .role import Role

_END = 0.98


class Pace:
    def __init__(self, progress: Progress, roles: list[Role]) -> None:
        self._progress, self._roles = progress, roles
        self._performers = [role for role in roles if role.options.physics]
        filmed = any(role.motion.footage and role.motion.footage.video for role in roles)
        self._repaired = _END if not self._performers else 0.5 if filmed else 0.06
        preparing = (0.05 if any(role.options.quality == "best" for role in roles) else 0.5) * (1 - self._repaired)
        self._prepared = self._repaired + preparing * (0.7 if roles[1:] else 1)
        self._parted = self._repaired + preparing

    def repairing(self) -> list[tuple[Role, Progress]]:
        return self._turns(self._roles, 0.01, self._repaired)

    def preparing(self) -> list[tuple[Role, Progress]]:
        return self._turns(self._performers, self._repaired, self._prepared)

    def making_way(self) -> Callable[[float], None]:
        return bind_stage(self._progress, "Making way", self._prepared, self._parted)

    def performing(self) -> list[tuple[Role, Progress]]:
        return self._turns(self._performers, self._parted, _END)

    def _turns(self, roles: list[Role], start: float, end: float) -> list[tuple[Role, Progress]]:
        whole, count = scale_progress(self._progress, start, end), len(roles)
        return [(role, scale_progress(whole, index / count, (index + 1) / count)) for index, role in enumerate(roles)]
