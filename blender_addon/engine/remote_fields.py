"""The part of the preferences that names an engine elsewhere."""

from bpy.types import AddonPreferences, UILayout

from ..core.errors import SurefootError
from .remote import RemoteEngine


def draw_remote_engine(layout: UILayout, chosen: AddonPreferences) -> None:
    layout.prop(chosen, "engine_address")
    if not chosen.engine_address.strip():
        layout.label(text="Only for an engine on another computer: the near end of its tunnel, as localhost:8750.")
        return
    layout.prop(chosen, "engine_token")
    try:
        RemoteEngine(chosen.engine_address, chosen.engine_token)
    except SurefootError as error:
        for number, sentence in enumerate(str(error).rstrip(".").split(". ")):
            layout.label(text=f"{sentence}.", icon="BLANK1" if number else "ERROR", translate=False)
