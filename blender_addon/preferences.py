"""What belongs to this computer rather than to a .blend file."""

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from .engine.token_store import load_token, store_token


class PreferenceFields:
    """The properties of `SurefootPreferences`. That class is in `engine.panels`, since it draws the engine's state."""

    bl_idname = __package__

    engine_folder: StringProperty(
        name="Engine Folder",
        description="Where to install the extras. Empty means the usual place. Remove them before a change",
        subtype="DIR_PATH",
    )
    torch_from_pypi: BoolProperty(
        name="PyTorch from PyPI",
        description="For a network that blocks download.pytorch.org. On Linux it brings 3 GB of CUDA, on Windows none",
    )
    use_gpu: BoolProperty(
        name="Use GPU",
        description="Read videos on the GPU, if there is one. Untick it to leave the card's memory to Blender",
        default=True,
    )
    engine_python: StringProperty(
        name="Engine Python",
        description="A Python of your own that has the surefoot package. Leave it empty to use the zip's engine",
        subtype="FILE_PATH",
    )
    engine_address: StringProperty(
        name="Engine Address",
        description="Where `surefoot serve` answers, as localhost:PORT. Leave it empty to have Blender run the engine",
    )
    engine_token: StringProperty(
        name="Engine Token",
        description="From the file that `surefoot serve` names. It is kept in a file that only you can read",
        subtype="PASSWORD",
        get=load_token,
        set=store_token,
    )
    sam_checkpoint: StringProperty(
        name="SAM Checkpoint",
        description="Segment Anything's weights, as .pth or .safetensors. Leave it empty to have them downloaded",
        subtype="FILE_PATH",
    )
    body_model: StringProperty(
        name="Body Model",
        description="Your own SMPL, SMPL-H or SMPL-X model file. Captures then come with their true joints and mesh",
        subtype="FILE_PATH",
    )


def get_preferences(context: Context) -> PreferenceFields:
    return context.preferences.addons[__package__].preferences
