import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot import Override, SurefootError
from surefoot.core.option_checks import check_options
from surefoot.core.options import Options
from surefoot.core.review import OVERRIDE_LABELS, resolve_overrides

OVERRIDES = st.builds(
    lambda first, length, kind: Override(first, first + length, kind),
    st.integers(0, 20),
    st.integers(0, 12),
    st.sampled_from(list(OVERRIDE_LABELS)),
)


def test_a_later_override_wins_where_it_contradicts():
    height, tilt, floor = Override(0, 50, "keep_height"), Override(0, 50, "keep_tilt"), Override(10, 19, "on_floor")
    rest = Override(20, 50, "keep_height")
    assert resolve_overrides([height, tilt, floor]) == (Override(0, 9, "keep_height"), tilt, floor, rest)
    assert resolve_overrides([floor, height]) == (height,)
    slow, slower = Override(0, 30, "time_scale", 2), Override(20, 40, "time_scale", 4)
    assert resolve_overrides([slow, slower]) == (Override(0, 19, "time_scale", 2), slower)


@given(st.lists(OVERRIDES, min_size=1, max_size=8))
def test_resolved_overrides_cover_the_same_frames_without_contradiction(overrides):
    resolved = resolve_overrides(overrides)
    assert overrides[-1] in resolved and resolve_overrides(resolved[::-1]) == resolved
    for frame in range(35):
        kinds = [each.kind for each in resolved if each.first <= frame <= each.last]
        assert bool(kinds) == any(each.first <= frame <= each.last for each in overrides)
        assert len(set(kinds)) == len(kinds) and ("as_is" not in kinds or len(kinds) == 1)
        assert not ("on_floor" in kinds and {"keep_height", "keep_path"} & set(kinds))


@pytest.mark.parametrize(
    ("overrides", "told"),
    [
        ([Override(3, 9, "keep_hieght")], "Did you mean keep_height"),
        ([Override(3, 9, ["as_is"])], "unknown"),
        ([Override(3, 150, "as_is")], "from 0 to 149"),
        ([Override(9, 3, "on_floor")], "in order"),
        ([Override(3.5, 9, "on_floor")], "3.5 to 9"),
        ([Override(3, 9, "time_scale", 17)], "from 0.25 to 16"),
        ([Override(3, 9, "time_scale", float("nan"))], "from 0.25 to 16"),
        ([Override(3, 9, "keep_path", 2)], "only time_scale"),
        (Override(3, 9, "as_is"), "a tuple of Override"),
        ([None], "a tuple of Override"),
        ([Override(3, 9, "as_is")] * 1001, "at most 1000"),
    ],
)
def test_a_bad_override_is_refused_in_one_line(captured, overrides, told):
    with pytest.raises(SurefootError, match=told):
        check_options(Options(overrides=overrides), captured)
