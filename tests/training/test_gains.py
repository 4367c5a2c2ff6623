import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from surefoot.restore.tracking.controller.gains import GAINS
from surefoot.training.gains.recipe import read_gains
from surefoot.training.gains.search import (
    FIXED_GAINS,
    GainSearchConfig,
    gains_to_numbers,
    list_searched_gains,
    numbers_to_gains,
    scale_gains,
    score_gains,
    search_gains,
)


def test_the_command_continues_from_its_file_and_reports_on_held_out_clips(run_recipe, corpus, tmp_path, capsys):
    out, start = tmp_path / "gains.json", replace(GAINS, friction=0.8)
    out.write_text(json.dumps(gains_to_numbers(start)))
    run_recipe("gains", corpus, out, rounds=1, windows=1, workers=1, pairs=2)
    assert read_gains(out).friction == 0.8 and read_gains(out) != start
    printed = capsys.readouterr().out
    assert "Round 1: cost" in printed
    assert "friction: 1 -> 0.8" in printed and "Held out, these gains: cost" in printed


def test_the_search_improves_poor_gains(performed):
    poor, target = replace(GAINS, joint_stiffness=20.0, joint_damping=5.0), performed[20:35]
    config = GainSearchConfig(rounds=4, pairs=8, learning_rate=0.5)
    with ThreadPoolExecutor(1) as pool:
        *_, (found, _) = search_gains(poor, [target], config, pool)
    assert score_gains(found, target, config).cost < 0.97 * score_gains(poor, target, config).cost


def test_every_gain_but_the_fixed_ones_is_searched_and_shares_stay_shares():
    shipped, gains = gains_to_numbers(GAINS), scale_gains(GAINS, np.ones(len(list_searched_gains(GAINS))))
    assert numbers_to_gains(shipped) == GAINS and gains.early_push_share == 1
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
