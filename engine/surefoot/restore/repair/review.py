"""The flaws that an animator should check. What was undone exactly, and short fills, are only listed as repaired."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...core.flaws import Flaw
from ...core.review import Override, ReviewSpan
from ...core.runs import find_runs
from .flaw_kinds import BROKEN_TRACK, GUESSED_LEGS, MISSING, MISSING_PATH, STRANGER, flaws_to_hidden_parts
from .settings import FlawReviewSettings

_CAUSES = {MISSING: "hold no capture", MISSING_PATH: "hold no path", STRANGER: "seem to show someone else"}
_RETAKE = "If the guess is wrong, ask for another take of that flaw, or key those frames by hand."
_KEEP = "If the input is right there, leave those frames as they are. Otherwise try another take of that flaw."


def review_flaws(
    lost: Sequence[Flaw], unmended: Sequence[Flaw], frames: int, fps: float, settings: FlawReviewSettings
) -> list[ReviewSpan]:
    """For the flaws that were regenerated, and those left as captured. Spans that the animator marked are decided."""
    spans = [
        *_review_guesses([flaw for flaw in lost if flaw.kind not in ("", GUESSED_LEGS)], frames, fps, settings),
        *_review_breaks([flaw for flaw in lost if flaw.kind == BROKEN_TRACK], frames),
    ]
    for flaw in lost:
        if flaw.kind == GUESSED_LEGS:
            cause = "seem to have their legs out of the picture, drawn up in the air, so the legs were regenerated"
            advice = "If the person is perched on something, leave those frames as they are."
            spans.append(ReviewSpan(flaw.first, flaw.last, cause, advice, Override(flaw.first, flaw.last, "as_is")))
    for flaw in unmended:
        cause = "look flawed for too long to regenerate, so they were not repaired"
        spans.append(ReviewSpan(flaw.first, flaw.last, cause, "To regenerate the worst of them, mark those as a flaw."))
    return sorted(spans, key=lambda span: span.first)


def _review_guesses(lost: list[Flaw], frames: int, fps: float, settings: FlawReviewSettings) -> Iterator[ReviewSpan]:
    """Flaws that touch are regenerated as one span, so it is their joint length that counts."""
    for start, stop in find_runs(flaws_to_hidden_parts(lost, frames).max(1)):
        if start == 0 or stop == frames:
            reliable, source = settings.edge_seconds, f"from the frames {'before' if start else 'after'} them alone"
        else:
            reliable, source = settings.inner_seconds, f"across {(stop - start) / fps:.1f} s"
        if stop - start <= reliable * fps:
            continue
        kind = max((flaw for flaw in lost if start <= flaw.first < stop), key=lambda flaw: flaw.last - flaw.first).kind
        cause = f"{_CAUSES.get(kind, f'look flawed ({kind})')}, so they were guessed {source}"
        if kind in (MISSING, MISSING_PATH):
            yield ReviewSpan(start, stop - 1, cause, _RETAKE)
        else:
            yield ReviewSpan(start, stop - 1, cause, _KEEP, Override(start, stop - 1, "as_is"))


def _review_breaks(breaks: list[Flaw], frames: int) -> Iterator[ReviewSpan]:
    """The breaks cut the clip into pieces. Any but the longest may show another person."""
    ends = [Flaw(0, 0), *sorted(breaks, key=lambda flaw: flaw.first), Flaw(frames - 1, frames - 1)]
    pieces = [(before.first, after.last) for before, after in pairwise(ends)]
    pieces.remove(max(pieces, key=lambda piece: piece[1] - piece[0]))
    for first, last in pieces:
        cause = "are cut off by a jump in place and pose, and were joined on as another clip of the same person"
        yield ReviewSpan(first, last, cause, "If they show someone else, trim them off the clip.")
