import numpy as np
import pytest

from surefoot import restore
from surefoot.core.flaws import Flaw
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.options import Options
from surefoot.core.progress import no_progress
from surefoot.core.review import Override
from surefoot.restore.repair.stage import repair_motion
from tests.flaws import blank, changed, restarted, rolled, seated, spliced, swapped


def review(motion, **options):
    return repair_motion(motion, Options(**options), no_progress, denoising=0)[1].review


def test_what_is_undone_exactly_or_filled_briefly_is_not_reviewed(captured):
    broken = blank(restarted(swapped(captured, slice(30, 70)), 85), slice(10, 20))
    findings = repair_motion(rolled(broken, slice(90, 150), "left_hip", "left_knee", 120), Options(), no_progress)[1]
    assert len(findings.flaws) == 4 and findings.review == []


@pytest.mark.parametrize(
    ("span", "source"),
    [(slice(40, 70), "across 1.0 s"), (slice(0, 12), "after them"), (slice(138, 150), "before them")],
)
def test_a_long_gap_or_one_at_an_edge_is_reviewed(captured, span, source):
    (found,) = review(blank(captured, span))
    assert (found.first, found.last + 1) == (span.start, span.stop)
    assert "no capture" in found.cause and source in found.cause and found.alternative is None


def test_flaws_that_touch_are_one_guess(captured):
    (found,) = review(spliced(blank(captured, slice(40, 50)), slice(50, 64), captured[95:], (2, 2)))
    assert (found.first, found.last) == (40, 63) and "someone else" in found.cause


def test_guessed_legs_may_be_perched(captured):
    (found,) = review(seated(captured, slice(30, 60)))
    assert "perched" in found.advice and found.alternative == Override(found.first, found.last, "as_is")


def test_a_track_that_never_comes_back_may_be_someone_else(captured):
    (found,) = review(spliced(captured, slice(90, None), captured[30:], (2, 2)))
    assert (found.first, found.last) == (84, 149) and "someone else" in found.advice


def test_a_clip_that_is_flawed_throughout_is_reviewed(captured):
    noise = rotvec_to_matrix(np.random.default_rng(0).normal(0, 0.35, (len(captured), 22, 3)))
    (found,) = review(changed(captured, slice(None), lambda poses: poses @ noise))
    assert (found.first, found.last) == (0, 149) and "not repaired" in found.cause


def test_a_span_that_the_animator_marked_is_not_reviewed(captured):
    assert review(captured, flaws=(Flaw(30, 70),)) == []


def test_the_report_reviews_guessed_legs_until_they_are_left_as_they_are(captured):
    clip = seated(captured[:85], slice(30, 60))
    (span,) = restore(clip, physics=False).report.review
    kept = restore(clip, physics=False, overrides=(span.alternative,))
    assert kept.report.review == [] and np.allclose(kept.motion.rotations[30:60], clip.rotations[30:60])


def test_a_span_that_is_redone_keeps_the_heading_that_an_earlier_seam_gave_it(captured):
    clip = restarted(blank(captured, slice(0, 12)), 45, yaw=1.5)
    first = restore(clip)
    again = restore(clip, earlier=first, overrides=(Override(125, 140, "keep_tilt"),))
    assert np.abs(again.motion.in_world()[0] - first.motion.in_world()[0]).max() < 0.1
    assert [(span.first, span.last) for span in again.report.review if "no capture" in span.cause] == [(0, 11)]
