"""Chooses the paths of results, and refuses any that would overwrite an input."""

import itertools
import os
from collections.abc import Callable
from pathlib import Path

from ..core.errors import SurefootError
from ..core.files import is_dir, is_file
from ..core.formats import check_output_path


def is_folder(out: str) -> bool:
    """Whether the `-o` argument means a folder, which need not exist yet."""
    return is_dir(out) or out.endswith(("/", os.sep)) or not Path(out).suffix


def plan_output(path: Path, out: str) -> Path:
    """Where the result of the input `path` goes. In a folder, it is named after the file or the tracker's folder."""
    name = path.resolve().name if is_dir(path) else path.stem
    output = Path(out, f"{name}.npz") if is_folder(out) else check_output_path(out)
    ProtectedFiles([path]).check(output)
    return output


def plan_person_outputs(output: Path, count: int, inputs: list[Path]) -> list[Path]:
    """The first person goes to `output`, and the others beside it."""
    paths = [output, *(_name_person(output, number) for number in range(2, count + 1))]
    ProtectedFiles(inputs).check(*paths)
    return paths


def retire_other_people(outputs: list[Path], inputs: list[Path], notify: Callable[[str], None]) -> None:
    """Rename what an earlier result with more people left beside `outputs`. It may have been edited, so it is kept."""
    for number in itertools.count(len(outputs) + 1):
        path = _name_person(outputs[0], number)
        if not is_file(path):
            return
        if path not in ProtectedFiles(inputs):
            kept = path.replace(path.with_name(f"{path.name}.old"))
            notify(f"{path} belonged to an earlier result, and is now {kept.name}.")


def _name_person(output: Path, number: int) -> Path:
    return output.with_suffix(f".person{number}{output.suffix}")


class ProtectedFiles:
    """Files that must not be overwritten. They are compared by inode, so no link, spelling or letter case hides one."""

    def __init__(self, inputs: list[Path]) -> None:
        self._identities = set(map(identify_file, inputs)) - {None}

    def __contains__(self, path: Path) -> bool:
        return identify_file(path) in self._identities

    def check(self, *outputs: Path) -> None:
        for output in outputs:
            if output in self:
                raise SurefootError(f"Writing {output} would overwrite an input. Choose another place.")


def identify_file(path: Path) -> tuple[int, int] | None:
    """Its device and inode, or None if it cannot be reached."""
    try:
        status = Path(os.path.realpath(path)).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
