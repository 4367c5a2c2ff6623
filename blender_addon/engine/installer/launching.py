"""Runs a module on Blender's Python, with libraries that are in no environment."""

import json
from collections.abc import Sequence

_START = (
    "import json, runpy, sys; sys.path += json.loads(sys.argv.pop(1)); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


def make_module_arguments(module: str, paths: Sequence[str]) -> list[str]:
    """Python's arguments. It sees the standard library and `paths`, and nothing else that the user has installed."""
    return ["-I", "-S", "-c", _START, json.dumps(list(paths)), module]
