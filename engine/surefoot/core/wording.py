"""Parts of a report in words, the same in Blender, in the terminal and on the page."""

from collections.abc import Sequence

from .contacts import Support


def image_shift_in_words(pixels: float) -> str:
    return f"The body moved {pixels:.1f} px in the camera's picture, on average."


def supports_in_words(supports: Sequence[Support]) -> str:
    kinds = [support.kind for support in supports]
    counts = (f"{kinds.count(kind)} {kind}{'s' * (kinds.count(kind) > 1)}" for kind in dict.fromkeys(kinds))
    return f"Inferred {' and '.join(counts)}."


def support_in_words(support: Support) -> str:
    x, y, _ = support.centre
    return f"Inferred a {support.kind} at x = {x:.2f}, y = {y:.2f}, with its top at z = {support.top:.2f} m."
