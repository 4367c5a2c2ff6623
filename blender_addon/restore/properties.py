"""The settings of a restore that belong to the scene. Those of one character are in `controls`."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, PropertyGroup

from ..ui.properties import make_option_property, read_option_values
from ..ui.redrawing import redraw_editors


def _initialise_range(settings: PropertyGroup, context: Context) -> None:
    """When Frame Range is first ticked, sets it to the range that the timeline plays."""
    scene = settings.id_data
    if not (settings.is_property_set("first_frame") or settings.is_property_set("last_frame")):
        previewed = scene.frame_preview_start, scene.frame_preview_end
        ends = previewed if scene.use_preview_range else (scene.frame_start, scene.frame_end)
        settings.first_frame, settings.last_frame = ends


class RestoreProperties:
    """Restore's part of `scene.surefoot`."""

    repair: make_option_property("repair", "Repair", options=set())
    quality: EnumProperty(
        name="Quality",
        items=[
            ("FAST", "Fast", "Takes about as long as the clip"),
            ("BEST", "Best", "Also fine-tune on this clip's hard parts, until they need no help or time is up"),
        ],
        options=set(),
    )
    budget_seconds: FloatProperty(
        name="Seconds at Most",
        description="How long to fine-tune. Leave it at 0 for 1.5 to 20 times the clip's length",
        min=0,
        max=86400,
        step=1000,
        precision=0,
        options=set(),
    )
    infer_supports: make_option_property("infer_supports", "Infer Steps and Seats", options=set())
    use_range: BoolProperty(
        name="Frame Range",
        description="Restore only some frames, and leave the others as they are",
        update=_initialise_range,
        options=set(),
    )
    first_frame: IntProperty(name="First", description="The first frame to restore", options=set())
    last_frame: IntProperty(name="Last", description="The last frame to restore", options=set())
    sparse_keys: BoolProperty(
        name="Sparse Keys", description="Bake few smooth keys instead of one on every frame", options=set()
    )
    tolerance_mm: FloatProperty(
        name="Within (mm)",
        description="How far sparse keys may take a joint, or anything within 10 cm of one, from the restored motion",
        default=5,
        min=0.1,
        max=100,
        soft_max=20,
        step=50,
        precision=1,
        options=set(),
    )
    show_physics: BoolProperty(
        name="Show Physics",
        description="Draw contacts, floor forces and the centre of mass, and the helping force on the timeline",
        options=set(),
        update=redraw_editors,
    )

    def read_options(self) -> dict[str, Any]:
        """The shared arguments for `Options`. The floor's height is still in Blender's units."""
        converted = {"quality": self.quality.lower(), "budget_seconds": self.budget_seconds or None}
        return read_option_values(self) | converted

    def get_frame_range(self) -> range | None:
        """The frames to restore, or None for all."""
        first, last = sorted((self.first_frame, self.last_frame))
        return range(first, last + 1) if self.use_range else None
