"""Every `surefoot` command and flag that the manual shows exists, and the manual shows them all."""

import re

import pytest
import typer

from surefoot.cli.app import app
from tools.environment import ROOT

PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
COMMANDS = typer.main.get_command(app).commands
FLAG = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")
NOT_OURS = {"--disable-usage-stats"}


def list_flags(*commands):
    parameters = [parameter for command in commands for parameter in command.params]
    return {name for each in parameters for name in (*each.opts, *each.secondary_opts) if name.startswith("-")}


def find_unknown_uses(text):
    """In examples and in code spans, the commands that do not exist and the flags that their command lacks."""
    for command, arguments in re.findall(r"(?:^ *|\$ |`)surefoot ([a-z]+)([^`\n]*)", text, re.MULTILINE):
        if command not in COMMANDS:
            yield command
        else:
            yield from sorted(set(FLAG.findall(arguments)) - list_flags(COMMANDS[command]))


def test_every_example_uses_a_real_command_with_its_own_flags():
    assert {name: unknown for name, text in PAGES.items() if (unknown := list(find_unknown_uses(text)))} == {}


def test_a_wrong_example_is_found():
    assert list(find_unknown_uses("    surefoot mend a\n`surefoot check a --loop --json`")) == ["mend", "--loop"]


@pytest.mark.parametrize("page", ["command-line.md", "libraries.md", "engine.md"])
def test_every_flag_in_the_reference_exists(page):
    shown = {flag for span in re.findall(r"`(-[^`\n]*)`", PAGES[page]) for flag in FLAG.findall(span)}
    assert shown and shown - NOT_OURS <= list_flags(*COMMANDS.values())


def test_every_command_and_flag_is_in_the_manual():
    text = PAGES["command-line.md"] + PAGES["engine.md"]
    shown = set(FLAG.findall(text))
    for name, command in COMMANDS.items():
        assert f"surefoot {name}" in text
        for parameter in command.params:
            if parameter.param_type_name == "option" and not parameter.hidden:
                assert shown & {*parameter.opts, *parameter.secondary_opts}, parameter.opts
