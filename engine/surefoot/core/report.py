"""A restore's result and report, and the sentences that Blender, the terminal and the HTML page share."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from .errors import SurefootError
from .flaws import Flaw, list_flawed_frames
from .motion.metrics import Metrics
from .motion.motion import Motion
from .physics_report import PhysicsReport
from .replay import Replay
from .review import Changes, Override, ReviewSpan, format_span_count
from .scene.contacts import Contact, Support, pack_supports


@dataclass(frozen=True)
class Report:
    """
    physics: None after a repair alone.
    flaws: the spans that were regenerated.
    image_shift_px: how far, on average, the joints moved in the camera's picture. None without a camera.
    notes: what the user should be told, a line each.
    contact_spans: the contacts that were carried out. Edit them, and give them back as `Options.contacts`.
    supports: the steps and seats that were inferred.
    review: the spans that the animator should check, in order. Empty if there are none.
    changes: None in a report from 0.1.0.
    overrides: those that were applied.
    key_frames: where each of `Options.key_frames` is in the result, whose jumps may have been retimed.
    """

    before: Metrics
    after: Metrics
    physics: PhysicsReport | None
    flaws: list[Flaw] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    image_shift_px: float | None = None
    contact_spans: list[Contact] = field(default_factory=list)
    supports: list[Support] = field(default_factory=list)
    review: list[ReviewSpan] = field(default_factory=list)
    changes: Changes | None = None
    overrides: list[Override] = field(default_factory=list)
    key_frames: list[int] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`, with the physics' entries among the others."""
        data = asdict(replace(self, physics=None))
        del data["physics"]
        # `asdict` would copy every frame's forces number by number, which takes longer than writing them.
        physics = (
            vars(self.physics) | {"helped_spans": [*map(asdict, self.physics.helped_spans)]} if self.physics else {}
        )
        return {"review": data["review"], **data, "flawed_frames": list_flawed_frames(self.flaws), **physics}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Report":
        physics = {entry.name: data[entry.name] for entry in fields(PhysicsReport) if entry.name in data}
        return cls(
            before=Metrics(**data["before"]),
            after=Metrics(**data["after"]),
            physics=PhysicsReport.from_dict(physics) if physics else None,
            flaws=[Flaw(**flaw) for flaw in data["flaws"]],
            notes=data["notes"],
            image_shift_px=data["image_shift_px"],
            contact_spans=[Contact(**contact) for contact in data["contact_spans"]],
            supports=[Support(**support) for support in data["supports"]],
            review=_read_review(data),
            changes=Changes(**data["changes"]) if data.get("changes") else None,
            overrides=[Override(**override) for override in data.get("overrides", ())],
            key_frames=data.get("key_frames", []),
        )


def _read_review(data: dict[str, Any]) -> list[ReviewSpan]:
    """A report from 0.1.0 has no review, so the spans in which its physics needed help stand in."""
    if "review" in data:
        return [
            ReviewSpan(**span | {"alternative": span["alternative"] and Override(**span["alternative"])})
            for span in data["review"]
        ]
    advice = "Restore again, to be told why."
    return [
        ReviewSpan(
            span["first"], span["last"], f"needed help ({span['help']})", advice, failed=span["help"] != "helping force"
        )
        for span in data.get("helped_spans", ())
    ]


@dataclass(frozen=True)
class Restoration:
    motion: Motion
    report: Report
    _replay: Replay | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.report.physics:  # so that what it stands on goes wherever the motion goes
            object.__setattr__(self, "motion", replace(self.motion, supports=pack_supports(self.report.supports)))

    def replay(self) -> Replay:
        """What plain MuJoCo needs to play the simulation again. It is neither saved nor sent with the result."""
        if self._replay is None:
            raise SurefootError(
                "This result holds no simulation: it was restored without physics, or read from a file or an engine. "
                "Call replay() on what surefoot.restore returns with physics=True."
            )
        return self._replay


def describe_verdict(*reports: Report) -> str:
    """The sentence that every interface leads with, for one person or for several together."""
    failed = sum(span.failed for report in reports for span in report.review)
    unsure = sum(len(report.review) for report in reports) - failed
    if failed:
        return f"The physics failed in {format_span_count(failed)}" + (f". Check {unsure} more." if unsure else ".")
    shares = [report.physics.simulated_share for report in reports if report.physics]
    if any(shares):
        done = "Physics restored"
    else:  # a clip that rides or swims throughout is not simulated at all
        done = "Cleaned up without simulation" if shares else "Repaired without physics"
    return f"{done}, but check {format_span_count(unsure)}." if unsure else f"{done}. Nothing to check."


def describe_image_shift(pixels: float) -> str:
    return f"The body moved {pixels:.1f} px in the camera's picture, on average."


def describe_supports(supports: Sequence[Support]) -> str:
    kinds = [support.kind for support in supports]
    counts = (f"{kinds.count(kind)} {kind}{'s' * (kinds.count(kind) > 1)}" for kind in dict.fromkeys(kinds))
    return f"Inferred {' and '.join(counts)}."


def describe_support(support: Support) -> str:
    x, y, _ = support.centre
    return f"Inferred a {support.kind} at x = {x:.2f}, y = {y:.2f}, with its top at z = {support.top:.2f} m."
