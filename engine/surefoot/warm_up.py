"""`python -m surefoot.warm_up` compiles what the first restore would wait for, and fails if the install is broken."""

import compileall
from importlib import import_module
from pathlib import Path

from .restore.tracking.tracker import compile_controller

# Importing leaves byte-code for just the parts of each library that are used: a fraction of the whole.
_USED = (
    ".server.serve",
    ".cli.app",
    ".restore.pipeline",
    ".restore.repair.inbetweening.regeneration",
    ".restore.repair.video.segmenter",
    ".restore.repair.video.reading",
)


def warm_up() -> None:
    compileall.compile_dir(Path(__file__).parent, quiet=1)
    for name in _USED:
        import_module(name, __package__)
    compile_controller()


if __name__ == "__main__":
    warm_up()
