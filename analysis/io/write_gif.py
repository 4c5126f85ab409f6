"""An animation as a looping GIF."""

import io
from collections.abc import Mapping, Sequence

from PIL import Image

from analysis.errors import InputError
from analysis.io.note import note_line

_SHORTEST_FRAME_MS = 20
"""Browsers slow any shorter frame down to a tenth of a second."""
_PALETTE_FRAMES = 8


def write_gif(frames: Sequence[Image.Image], seconds: float, provenance: Mapping[str, str]) -> bytes:
    """One loop of `seconds`, on white. All frames share a palette, so that skin does not flicker."""
    if not frames or len({frame.size for frame in frames}) > 1:
        raise InputError("An animation needs at least one frame, and all its frames of one size.")
    width, height = frames[0].size
    white = Image.new("RGBA", (width, height), "white")
    flat = [Image.alpha_composite(white, frame.convert("RGBA")).convert("RGB") for frame in frames]
    samples = flat[:: max(1, len(flat) // _PALETTE_FRAMES)]
    strip = Image.new("RGB", (width, height * len(samples)))
    for at, frame in enumerate(samples):
        strip.paste(frame, (0, at * height))
    palette = strip.quantize()
    first, *rest = (frame.quantize(palette=palette) for frame in flat)
    file = io.BytesIO()
    duration = max(_SHORTEST_FRAME_MS, round(1000 * seconds / len(frames), -1))
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=duration,
        loop=0,
        comment=note_line(provenance),
    )
    return file.getvalue()
