import io
import json
from dataclasses import replace

import numpy as np

from surefoot.core.flaws import Flaw
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP
from surefoot.core.options import Options
from surefoot.core.physics_report import HelpedSpan, PhysicsReport
from surefoot.core.protocol import Order, Person, pack_motion, pack_restorations, unpack_motion, unpack_restorations
from surefoot.core.report import Report, Restoration
from surefoot.core.review import Override
from surefoot.server.orders import JobQuery, read_order
from tests.clips import assert_same_motion


def test_a_motion_travels_unchanged_even_if_it_looks_y_up(captured):
    sideways = replace(captured.turned(Y_UP_TO_Z_UP.T), fps=29.97, extra_poses=np.ones((len(captured), 2, 3)))
    arrived = unpack_motion(pack_motion(sideways))
    assert_same_motion(arrived, sideways, 1e-12)
    assert arrived.fps == 29.97
    assert (arrived.extra_poses == 1).all()


def test_a_report_travels_with_its_motion(captured):
    figures = measure(captured)
    physics = PhysicsReport(0.5, [0.25] * len(captured), [HelpedSpan(3, 9, "a push")], 1.0, 2.0)
    report = Report(figures, figures, physics, [Flaw(2, 5, "swapped legs", 1)], ["A note."])
    first, second = unpack_restorations(pack_restorations([Restoration(captured[:n], report) for n in (20, 30)]))
    assert first.report == second.report == report and (len(first.motion), len(second.motion)) == (20, 30)


def test_a_default_order_is_worded_as_the_first_release_worded_it(captured):
    """A .blend stores a hash of this, by which it knows that its result is current."""
    order = Order([Person(captured)])
    assert (
        np.load(io.BytesIO(order.body()))["choices"].tobytes()
        == json.dumps(
            {
                "flaws": None,
                "contacts": None,
                "frames": None,
                "start": 0,
                "slide": False,
                "in_place": False,
                "loop": False,
            }
            | {"locked": [], "closeness": 0.5, "needs_video": False}
        ).encode()
    )
    assert " ".join(order.query()) == "task floor_height repair physics quality download infer_supports"


def test_overrides_reach_the_engine_in_their_order(captured):
    overrides = Override(20, 40, "time_scale", 2.5), Override(3, 30, "as_is")
    order = Order([Person(captured), Person(captured, Options(overrides=overrides))])
    people = read_order(JobQuery(**order.query()), io.BytesIO(order.body())).people
    assert [person.options.overrides for person in people] == [(), overrides]
