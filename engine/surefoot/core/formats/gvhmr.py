"""GVHMR's hmr4d_results.pt: the flat npz's arrays, inside a torch file."""

from ..errors import SurefootError
from . import flat
from .archive import Archive
from .capture import Capture
from .torch_file import is_torch_file, read_torch_file

_WORLD_PARAMETERS = "smpl_params_global"


def recognises(archive: Archive) -> bool:
    return is_torch_file(archive)


def read(archive: Archive) -> Capture:
    content = read_torch_file(archive)
    if not isinstance(content, dict) or not isinstance(content.get(_WORLD_PARAMETERS), dict):
        raise SurefootError(f"It has no '{_WORLD_PARAMETERS}'. Choose the hmr4d_results.pt that GVHMR wrote.")
    return flat.read(content[_WORLD_PARAMETERS])
