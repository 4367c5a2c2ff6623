"""What belongs to this computer rather than to a .blend file."""

from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context


class Preferences(AddonPreferences):
    bl_idname = __package__

    engine_python: StringProperty(
        name="Engine Python",
        description="The Python interpreter in which the surefoot package is installed",
        subtype="FILE_PATH",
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

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "engine_python")
        self.layout.label(text="For example .venv/bin/python, or .venv\\Scripts\\python.exe on Windows.")
        self.layout.prop(self, "sam_checkpoint")
        self.layout.label(text="Only for reading videos. Without one, 375 MB are downloaded on first use.")
        self.layout.prop(self, "body_model")


def preferences(context: Context) -> Preferences:
    return context.preferences.addons[__package__].preferences


CLASSES = (Preferences,)
