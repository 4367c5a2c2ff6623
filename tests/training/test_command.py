import re

import pytest

from tools.environment import ROOT

PAGES = [ROOT / "docs" / "training.md", *sorted((ROOT / "models").glob("*.md"))]
COMMAND = re.compile(r"^    python -m surefoot\.training\.(\w+) (.*)$", re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_documented_command_parses_and_names_an_empty_corpus(page, run_recipe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # so that models/ is a temporary folder
    commands = COMMAND.findall(page.read_text(encoding="utf-8").replace("\\\n", ""))
    assert commands
    for recipe, arguments in commands:
        (tmp_path / arguments.split()[0]).mkdir(exist_ok=True)
        with pytest.raises(SystemExit, match="holds no clips"):
            run_recipe(recipe, *arguments.split())


@pytest.mark.parametrize("flag", [{"steps": 0}, {"batch_size": 0}, {"learning_rate": -1}, {"optimiser": "sgd"}])
def test_a_flag_out_of_its_range_is_a_usage_error(run_recipe, corpus, tmp_path, capsys, flag):
    with pytest.raises(SystemExit, match="2"):
        run_recipe("detector", corpus, tmp_path / "out.npz", **flag)
    assert "Invalid value" in capsys.readouterr().err
