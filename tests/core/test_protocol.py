from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.flaws import Flaw
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP
from surefoot.core.physics_report import PhysicsReport, Span
from surefoot.core.protocol import pack_motion, pack_restoration, unpack_motion, unpack_restoration
from surefoot.core.report import Report, Restoration
from tests.clips import assert_same_motion


def test_a_motion_travels_unchanged_even_if_it_looks_y_up(captured):
    sideways = replace(captured.turned(Y_UP_TO_Z_UP.T), fps=29.97, extra_poses=np.ones((len(captured), 2, 3)))
    arrived, flaws = unpack_motion(pack_motion(sideways))
    assert_same_motion(arrived, sideways, 1e-12)
    assert flaws is None
    assert arrived.fps == 29.97
    assert (arrived.extra_poses == 1).all()


@pytest.mark.parametrize("flaws", [(), (Flaw(0, 4), Flaw(140, 149, "swapped legs", 2))])
def test_chosen_flaws_travel_with_the_motion(captured, flaws):
    assert unpack_motion(pack_motion(captured, flaws))[1] == flaws


@pytest.mark.parametrize("flaw", [Flaw(5, 4), Flaw(-1, 4), Flaw(140, 150), Flaw(1.5, 4), Flaw(1, 4, take=-1)])
def test_a_flaw_that_is_no_span_of_the_clip_is_refused(captured, flaw):
    with pytest.raises(SurefootError, match="0 to 149"):
        unpack_motion(pack_motion(captured, (flaw,)))


def test_a_report_travels_with_its_motion(captured):
    figures = measure(captured)
    physics = PhysicsReport(0.5, [0.25] * len(captured), [Span(3, 9, "a push")], 1.0, 2.0)
    report = Report(figures, figures, physics, [Flaw(2, 5, "swapped legs", 1)], ["A note."])
    assert unpack_restoration(pack_restoration(Restoration(captured, report))).report == report
