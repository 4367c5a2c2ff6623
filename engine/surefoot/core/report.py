"""What a restore tells about itself."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from .contacts import Contact, Support
from .flaws import Flaw, flawed_frames
from .motion.metrics import Figures
from .motion.motion import Motion
from .physics_report import PhysicsReport


@dataclass(frozen=True)
class Report:
    """
    physics: None after a repair alone.
    flaws: the spans that were regenerated.
    image_shift_px: how far, on average, the joints moved in the camera's picture. None without a camera.
    notes: what the user should be told, a line each.
    contact_spans: the contacts that were carried out. Edit them, and give them back as `Options.contacts`.
    supports: the steps and seats that were inferred.
    """

    before: Figures
    after: Figures
    physics: PhysicsReport | None
    flaws: list[Flaw] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    image_shift_px: float | None = None
    contact_spans: list[Contact] = field(default_factory=list)
    supports: list[Support] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`, with the physics' entries among the others."""
        data = asdict(replace(self, physics=None))
        del data["physics"]
        # `asdict` would copy every frame's forces number by number, which takes longer than writing them.
        physics = (
            vars(self.physics) | {"helped_spans": [*map(asdict, self.physics.helped_spans)]} if self.physics else {}
        )
        return {**data, "flawed_frames": flawed_frames(self.flaws), **physics}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Report":
        physics = {entry.name: data[entry.name] for entry in fields(PhysicsReport) if entry.name in data}
        return cls(
            before=Figures(**data["before"]),
            after=Figures(**data["after"]),
            physics=PhysicsReport.from_dict(physics) if physics else None,
            flaws=[Flaw(**flaw) for flaw in data["flaws"]],
            notes=data["notes"],
            image_shift_px=data["image_shift_px"],
            contact_spans=[Contact(**contact) for contact in data["contact_spans"]],
            supports=[Support(**support) for support in data["supports"]],
        )


@dataclass(frozen=True)
class Restoration:
    motion: Motion
    report: Report
