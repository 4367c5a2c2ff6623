"""An option is declared in core/options.py, and everything else follows from that."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import surefoot
from surefoot.core.motion.limits import MOST_FRAMES
from surefoot.core.options import OPTION_SPECS
from surefoot.core.scene.limits import FARTHEST

NEW_OPTIONS = """
    wobble: float = _option(0.2, "How much to wobble.", per_person=True, limits=(0, 2), flag="--wobble")
    passes: int = _option(1, "How many passes.", limits=(1, 9))
    tape: Path | None = _option(None, "A file.")
"""

PROBE = """
import io, json, sys
from pathlib import Path
from pydantic import ValidationError
from typer.testing import CliRunner
import surefoot
from surefoot.cli import restore_command
from surefoot.cli.app import app
from surefoot.core.option_checks import check_options
from surefoot.core.options import Options
from surefoot.core.protocol import Order, Person
from surefoot.server.orders import JobQuery, read_order

motion = surefoot.load("clip.npz")

def send(**options):
    order = Order([Person(motion), Person(motion, Options(**options))][::-1])
    people = read_order(JobQuery(**order.query()), io.BytesIO(order.body())).people
    return [[person.options.wobble, person.options.passes, person.options.tape] for person in people]

def catch(call):
    try:
        return call()
    except (surefoot.SurefootError, ValidationError) as error:
        return str(error)

from_flag = []
restore_command.restore_files = lambda inputs, out, settings, *_: not from_flag.append(settings.options.wobble)
codes = [CliRunner().invoke(app, ["restore", "a", "-o", "b", "--wobble", value]).exit_code for value in ("1.5", "3")]
json.dump({
    "sent": send(wobble=1.5, passes=4, tape=Path("a")),
    "checked": [catch(lambda: check_options(Options(**bad), motion)) for bad in ({"wobble": 3}, {"passes": 1.5})],
    "served": [catch(lambda: send(**bad)) for bad in ({"wobble": 3}, {"passes": 10})],
    "path": catch(lambda: JobQuery(tape="a")),
    "flag": [from_flag, codes],
}, sys.stdout)
"""


def test_a_new_option_reaches_the_checks_the_wire_the_server_and_the_command_line(captured, tmp_path):
    package = tmp_path / "surefoot"
    shutil.copytree(Path(surefoot.__file__).parent, package)
    source = package / "core" / "options.py"
    source.write_text(source.read_text().replace("\n\nOPTION_SPECS:", f"{NEW_OPTIONS}\n\nOPTION_SPECS:"))
    surefoot.save(captured[:20], tmp_path / "clip.npz")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    probe = subprocess.run([sys.executable, "-c", PROBE], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert probe.returncode == 0, probe.stderr
    found = json.loads(probe.stdout)

    assert found["sent"] == [[1.5, 4, None], [0.2, 4, None]]
    assert "from 0 to 2" in found["checked"][0] and "whole number from 1 to 9" in found["checked"][1]
    assert "wobble" in found["served"][0] and "passes" in found["served"][1]
    assert "not permitted" in found["path"]
    assert found["flag"] == [[1.5], [0, 2]]


def test_the_limits_match_those_of_scenes_and_clips():
    """core/options.py cannot import these constants without numpy."""
    assert OPTION_SPECS["floor_height"].limits == (-FARTHEST, FARTHEST)
    assert OPTION_SPECS["start"].limits == (-MOST_FRAMES, MOST_FRAMES)
