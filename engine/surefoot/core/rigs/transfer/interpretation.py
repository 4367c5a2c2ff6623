"""What Restore made of a performance, in a form that holds for any body. A retarget takes it to the new one."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from ...review import ReviewSpan
from ...scene.contacts import Contact

_ON_SOURCE = "Restore the source to decide that, and retarget again."


@dataclass(frozen=True)
class Interpretation:
    """
    contacts, soundness: as in `Options`. None leaves them to be found.
    has_supports: the body uses steps or seats that the scene lacks.
    review, notes: what was changed on the way, which the new body's restore can no longer see.
    """

    contacts: tuple[Contact, ...] | None = None
    soundness: float | None = None
    has_supports: bool = True
    review: tuple[ReviewSpan, ...] = ()
    notes: tuple[str, ...] = ()

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Interpretation":
        data = json.loads(text)
        contacts = None if data["contacts"] is None else tuple(Contact(**each) for each in data["contacts"])
        review = tuple(ReviewSpan(**each) for each in data["review"])
        return cls(contacts, data["soundness"], data["has_supports"], review, tuple(data["notes"]))


def refer_to_source(review: Iterable[ReviewSpan]) -> tuple[ReviewSpan, ...]:
    """The spans whose other reading needs the source's motion. The new body's own review has those for the floor."""
    changed = (span for span in review if not (span.alternative and span.alternative.kind == "on_floor"))
    return tuple(replace(span, advice=_ON_SOURCE, alternative=None) for span in changed)
