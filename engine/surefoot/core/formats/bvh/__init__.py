"""BVH. The reader takes a humanoid with any joint names, unit and rest pose. The writer writes the 22 body joints."""

from ..file_format import Format
from .reading import read, recognises
from .writing import to_bytes

FORMAT = Format(
    "BVH", ".bvh", recognises, read, write=to_bytes, write_help="The 22 joints of the body, Y up and in centimetres"
)
