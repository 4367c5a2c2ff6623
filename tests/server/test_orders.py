import io
import json
from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.flaws import Flaw
from surefoot.core.formats import clip
from surefoot.core.formats.containers.archive import arrays_to_npz
from surefoot.core.motion.metrics import measure
from surefoot.core.options import Options
from surefoot.core.protocol import Order, Person
from surefoot.core.report import Report, Restoration
from surefoot.core.review import Override, ReviewSpan
from surefoot.core.scene.contacts import Contact, Support
from surefoot.server.orders import JobQuery, PersonOptions, read_order
from tests.clips import assert_same_motion


def round_trip(order):
    return read_order(JobQuery(**order.query()), io.BytesIO(order.body()))


def test_every_option_travels_or_is_a_path():
    apart = {"colliders", "earlier", "policy", "sam_checkpoint"}
    fields = {*JobQuery.model_fields, *PersonOptions.model_fields} - {"task", "needs_video"}
    assert fields == vars(Options()).keys() - apart


def test_the_json_has_the_keys_and_the_order_of_0_1_0(captured):
    """A .blend holds a hash of them, by which the add-on knows that only the contacts have changed."""
    order = Order([Person(captured[:20])])
    assert " ".join(order.query()).startswith("task floor_height repair physics quality download infer_supports")
    with np.load(io.BytesIO(order.body())) as arrays:
        keys = " ".join(json.loads(arrays["choices"].tobytes()))
    assert keys.startswith("flaws contacts frames start slide in_place loop locked closeness")


def test_people_travel_with_their_own_options_and_share_the_firsts(captured):
    box = replace(Support("step", (1, 2, 3), (1, 1, 1)).collider(), name='Stufe "ü" 段', friction=0.3)
    figures = measure(captured)
    overrides = Override(3, 9, "time_scale", 2.5), Override(0, 19, "keep_tilt")
    review = [ReviewSpan(3, 9, "may be slow", "", overrides[0])]
    report = Report(figures, figures, None, contact_spans=[Contact("seat", 1, 2)], review=review)
    earlier = Restoration(captured[:30], replace(report, overrides=[overrides[1]]))
    first = Options(floor_height=2, flaws=(Flaw(0, 4, "swapped legs", 2),), locked=("head",), frames=(3, 19))
    second = Options(flaws=(), contacts=(Contact("left_foot", 0, 9, True),), start=7, loop=True, closeness=0.1)
    second = replace(second, overrides=overrides)
    people = Person(captured[:20], replace(first, colliders=(box,))), Person(captured[:30], second, True)
    one, two = round_trip(Order([people[0], replace(people[1], options=replace(second, earlier=earlier))])).people

    assert replace(one.options, colliders=()) == first and (one.needs_video, two.needs_video) == (False, True)
    assert replace(two.options, colliders=(), earlier=None) == replace(second, floor_height=2)
    assert two.options.earlier.report == earlier.report
    assert_same_motion(two.motion, captured[:30])
    for name, value in vars(two.options.colliders[0]).items():
        np.testing.assert_array_equal(value, getattr(box, name))


@pytest.mark.parametrize("flaw", [Flaw(5, 4), Flaw(-1, 4), Flaw(140, 150), Flaw(1, 4, take=-1)])
def test_a_flaw_that_is_no_span_of_the_clip_is_refused(captured, flaw):
    with pytest.raises(SurefootError, match="0 to 149"):
        round_trip(Order([Person(captured, Options(flaws=(flaw,)))]))


@pytest.mark.parametrize(
    ("key", "content", "told"),
    [
        ("choices", {"flaws": [{"first": 1.5, "last": 4}]}, r"flaws\[0\].first"),
        ("choices", {"policy": "a.npz"}, "policy"),
        ("choices", {"closeness": "near"}, "closeness"),
        ("choices", {"closeness": 1.5}, "closeness"),
        ("choices", {"overrides": [{"first": 1, "last": 4, "kind": "fly"}]}, r"overrides\[0\].kind"),
        ("choices", {"overrides": [{"first": 1, "last": 20, "kind": "as_is"}]}, "0 to 19"),
        ("collider1", {}, "damaged"),
        ("earlier", {}, "damaged"),
        ("person2", {}, "damaged"),
    ],
)
def test_a_malformed_part_is_named(captured, key, content, told):
    body = arrays_to_npz(clip.to_arrays(captured[:20]) | {key: np.frombuffer(json.dumps(content).encode(), np.uint8)})
    with pytest.raises(SurefootError, match=told):
        read_order(JobQuery(), io.BytesIO(body))


def test_too_many_people_are_refused(captured):
    with pytest.raises(SurefootError, match="at most 16"):
        round_trip(Order([Person(captured[:20])] * 17))
