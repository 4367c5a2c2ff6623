"""Name a file of a kind that Surefoot does not read, so that it is not called damaged."""

import re

from .text_files import decode

_IMPORT = "Import it in Blender, and restore its armature there."
_CHOOSE = "Choose a motion capture."
_SIGNATURES = (
    (rb"Kaydara FBX|; FBX", "an FBX file", _IMPORT),
    (rb"glTF", "a glTF file", _IMPORT),
    (rb"PXR-USDC|#usda", "a USD file", _IMPORT),
    (rb".{0,200}<COLLADA", "a COLLADA file", _IMPORT),
    (rb"Ogawa", "an Alembic cache", "Export the armature's motion as BVH."),
    (rb"BLENDER", "a Blender file", "Open it in Blender, and restore its armature there."),
    (
        rb"\x28\xb5\x2f\xfd|\x1f\x8b\x08",
        "a compressed file",
        "Unpack it first, or open it in Blender if it is a .blend.",
    ),
    (rb"[\x01-\x08]\x50", "a C3D file", "Export its markers as TRC."),
    (rb"\x89HDF", "an HDF5 file", "Save its joint positions as an .npy."),
    (rb"MATLAB \d", "a MATLAB file", "Save its markers as TRC."),
    (rb"Vocaloid Motion", "a VMD file", "Convert it to BVH."),
    (rb".*^:(FULLY-SPECIFIED|bonedata|units)", "an ASF or AMC file", "Convert it to BVH."),
    (rb".*^endheader", "an OpenSim table of angles or forces", "Choose the TRC file of its markers."),
    (
        rb"....(ftyp|moov)|RIFF....AVI |\x1a\x45\xdf\xa3",
        "a video",
        "Run a tracker such as GVHMR on it, and choose the result.",
    ),
    (rb"\x89PNG|\xff\xd8\xff|GIF8", "a picture", _CHOOSE),
    (rb"PAR1|\xd0\xcf\x11\xe0|SQLite format", "a table or a database", "Save its markers as TRC."),
    (rb"%PDF", "a PDF", _CHOOSE),
    (rb"7z\xbc\xaf|Rar!|BZh|\xfd7zXZ|.{257}ustar", "an archive", "Unpack it first."),
)


def describe_other_kind(head: bytes) -> str | None:
    """Return a sentence on what a file that starts with `head` is, and one on what to do. None if it is not known."""
    for signature, kind, advice in _SIGNATURES:
        if re.match(signature, head, re.DOTALL | re.MULTILINE):
            return f"It is {kind}, which Surefoot does not read. {advice}"
    if len(text := decode(head)[:-1]) > 2 and "\ufffd" not in text and "".join(text.split()).isprintable():
        return "It is text of a kind that Surefoot does not read. Export it as BVH or TRC."
    return None
