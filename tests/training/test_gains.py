import json
from dataclasses import replace

import numpy as np
import pytest

from surefoot.restore.tracking.controller.gains import GAINS
from surefoot.training.gains import (
    FIXED_GAINS,
    GainSearchConfig,
    gains_to_numbers,
    numbers_to_gains,
    perturb_gains,
    read_gains,
    search_gains,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")  # it is imported here, and also run


def test_the_command_continues_from_its_file_and_reports_on_held_out_clips(run_recipe, corpus, tmp_path, capsys):
    out, start = tmp_path / "gains.json", replace(GAINS, take_off_frames=2)
    out.write_text(json.dumps(gains_to_numbers(start)))
    run_recipe("gains", corpus, out, rounds=1, windows=1, workers=1)
    assert read_gains(out).take_off_frames == 2
    printed = capsys.readouterr().out
    assert "Round 1: cost" in printed
    assert "take_off_frames: 3 -> 2" in printed and "Held out, these gains:   cost 0." in printed


def test_the_search_improves_poor_gains(performed):
    poor = replace(GAINS, joint_stiffness=20.0, joint_damping=5.0)
    config = GainSearchConfig(rounds=3, workers=2, changed_gains=40)
    costs = [score.cost for _, score in search_gains(poor, [performed[20:45]], config)]
    assert costs == sorted(costs, reverse=True) and costs[-1] < 0.97 * costs[0]


def test_every_gain_but_the_fixed_ones_is_searched_and_shares_stay_shares():
    gains, random, shipped = GAINS, np.random.default_rng(0), gains_to_numbers(GAINS)
    assert numbers_to_gains(shipped) == GAINS
    for _ in range(200):
        gains = perturb_gains(gains, random, GainSearchConfig())
        assert gains.early_push_share <= 1
    unchanged = {name for name, number in gains_to_numbers(gains).items() if number == shipped[name]}
    assert unchanged == FIXED_GAINS | {"motor_stiffness.pelvis"}


@pytest.mark.parametrize(
    "content",
    ["a capture", "[]", "{}", *(json.dumps(gains_to_numbers(GAINS) | {"friction": bad}) for bad in ("1", -1))],
)
def test_another_file_is_not_overwritten(run_recipe, tmp_path, content):
    (out := tmp_path / "gains.json").write_text(content)
    with pytest.raises(SystemExit, match="does not hold gains"):
        run_recipe("gains", tmp_path, out)
    assert out.read_text() == content
