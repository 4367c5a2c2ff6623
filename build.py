"""Surefoot's tasks. Each one first sets up what it needs, in .venv/.

demo [FILE]       restore and push a clip in Blender, and leave a .blend and a preview in out/demo/
test [ARG...]     run the tests; further arguments go to pytest
pictures          make the README's pictures in docs/images/
zip [--all]       make the zip for this computer's Blender in dist/, or every platform's
bench [--short]   measure Restore and DROP against their targets; --help lists its options
"""

import subprocess
import sys
from pathlib import Path

from tools.blender_setup import ensure_blender
from tools.environment import ROOT, BuildError, ensure_environment

MODULES = {
    "demo": "tools.demo",
    "pictures": "tools.pictures",
    "test": "pytest",
    "zip": "tools.packaging",
    "bench": "tests.bench.run",
}


def main(task: str = "--help", *arguments: str) -> int:
    if task not in MODULES:
        print(f"usage: python build.py TASK\n\n{__doc__}")
        return 0 if task in ("-h", "--help") else 2
    python = ensure_environment()
    if task != "zip":
        ensure_blender()
    if task == "demo":  # the tasks run in the checkout, but the file is named from here
        arguments = tuple(
            argument if argument.startswith("-") else str(Path(argument).absolute()) for argument in arguments
        )
    return subprocess.run([python, "-m", MODULES[task], *arguments], cwd=ROOT).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except BuildError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
