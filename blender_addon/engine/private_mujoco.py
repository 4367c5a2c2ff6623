"""A MuJoCo that loads inside a Blender whose Visual C++ runtime is too old for it.

Windows hands every library in Blender's process Blender's own msvcp140.dll, and with one before 14.40 MuJoCo fails or
crashes. So a copy of MuJoCo is made that asks for that file under another name, with the system's file beside it.
"""

import re
import shutil
import sys
import tempfile
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

_RUNTIME_IMPORT = re.compile(rb"msvcp140(?=\w*\.dll\0)", re.IGNORECASE)
_PRIVATE_NAME = "sfvcp140"
"""As long as the name that it replaces, so that nothing in a library moves."""


def ensure_private_copy(package: Path, runtime: Path, folder: Path) -> Path:
    """Makes `folder` a copy of `package` that uses `runtime`, the path of a msvcp140.dll, and its sister files."""
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        copy = shutil.copytree(package, Path(scratch, "copy"))
        for file in runtime.parent.glob("msvcp140*.dll"):
            shutil.copyfile(file, copy / (_PRIVATE_NAME + file.name[len(_PRIVATE_NAME) :]))
        for library in (*copy.rglob("*.dll"), *copy.rglob("*.pyd")):
            library.write_bytes(_RUNTIME_IMPORT.sub(_PRIVATE_NAME.encode(), library.read_bytes()))
        return copy.rename(folder)


def import_mujoco_from(folder: Path) -> None:
    """An extension may not change `sys.path`."""
    spec = spec_from_file_location("mujoco", folder / "__init__.py")
    assert spec and spec.loader
    sys.modules["mujoco"] = module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules["mujoco"]
        raise
