"""Splices the physics report of a range into the report of its whole clip."""

from dataclasses import replace

import numpy as np

from ...core.physics_report import HelpedSpan, PhysicsReport
from ...core.review import ReviewSpan


def splice_report(piece: PhysicsReport, first: int, count: int, earlier: PhysicsReport | None) -> PhysicsReport:
    """The report of `count` frames, with `piece` from frame `first` on. The rest is from `earlier`, or empty."""
    stop = first + len(piece.residual_force_bw)
    spans = [replace(span, first=span.first + first, last=span.last + first) for span in piece.helped_spans]
    residuals, contacts = (earlier.residual_force_bw, earlier.contacts) if earlier else ([0.0] * count, [])
    contacts = contacts or [[] for _ in range(count)]
    piece = replace(
        piece,
        residual_force_bw=[*residuals[:first], *piece.residual_force_bw, *residuals[stop:]],
        contacts=[*contacts[:first], *piece.contacts, *contacts[stop:]],
        helped_spans=spans,
    )
    if not earlier:
        return piece
    kept = [
        HelpedSpan(max(span.first, low), min(span.last, high), span.help)
        for low, high in ((0, first - 1), (stop, count - 1))
        for span in earlier.helped_spans
        if max(span.first, low) <= min(span.last, high)
    ]
    share = (stop - first) / count
    lost = (1 - earlier.simulated_share) * _count_unsimulated(kept) / max(_count_unsimulated(earlier.helped_spans), 1)
    return replace(
        piece,
        helped_spans=sorted(kept + spans, key=lambda span: span.first),
        simulated_share=1 - lost - share * (1 - piece.simulated_share),
        settling_mm=share * piece.settling_mm + (1 - share) * earlier.settling_mm,
        tracking_error_mm=share * piece.tracking_error_mm + (1 - share) * earlier.tracking_error_mm,
        peak_torque_share=max(piece.peak_torque_share, earlier.peak_torque_share),
        succeeded=piece.succeeded and earlier.succeeded,
        exceeded_limits=sorted({*piece.exceeded_limits, *earlier.exceeded_limits}),
    )


def shift_span(span: ReviewSpan, frames: int) -> ReviewSpan:
    return _move_span(span, span.first + frames, span.last + frames)


def splice_review(new: list[ReviewSpan], earlier: list[ReviewSpan], solved: slice) -> list[ReviewSpan]:
    """The `new` spans, and what is left of the `earlier` ones outside the `solved` frames."""
    left = [
        _move_span(span, max(span.first, low), min(span.last, high))
        for span in earlier
        for low, high in ((0, solved.start - 1), (solved.stop, span.last))
        if max(span.first, low) <= min(span.last, high)
    ]
    return join_spans(new + left)


def join_spans(spans: list[ReviewSpan]) -> list[ReviewSpan]:
    """In order of their first frames, with those joined that touch and have one cause."""
    joined: list[ReviewSpan] = []
    for span in sorted(spans, key=lambda span: (span.cause, span.first)):
        if joined and joined[-1].cause == span.cause and span.first <= joined[-1].last + 1:
            span = _move_span(span, joined[-1].first, max(joined.pop().last, span.last))
        joined.append(span)
    return sorted(joined, key=lambda span: span.first)


def _move_span(span: ReviewSpan, first: int, last: int) -> ReviewSpan:
    alternative = span.alternative and replace(span.alternative, first=first, last=last)
    return replace(span, first=first, last=last, alternative=alternative)


def shift_contacts(report: PhysicsReport, shifts: np.ndarray) -> PhysicsReport:
    """Move the report's contact points with a motion that was moved by `shifts` (T, 3)."""
    contacts = [
        [[row[0], *(shift + row[1:4]).round(3).tolist(), *row[4:]] for row in rows]
        for rows, shift in zip(report.contacts, shifts, strict=True)
    ]
    return replace(report, contacts=contacts)


def _count_unsimulated(spans: list[HelpedSpan]) -> int:
    return sum(span.last - span.first + 1 for span in spans if span.help != "helping force")
