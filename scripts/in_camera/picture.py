"""Draws frames side by side, as tonemap shows them."""

import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO as oiio

from .takes import SIZE

DETAILS = ((150, 20), (40, 95))  # the corners of the regions that are enlarged under each frame
ZOOM = 2
CAPTION_HEIGHT, GAP, COLUMNS = 22, 4, 3


def panel(folder: Path, caption: str, linear: Any) -> Any:
    oiio.ImageBuf(linear).write(str(folder / "panel.exr"))
    subprocess.run(["tonemap", folder / "panel.exr", "-o", folder / "panel.png"], check=True)
    whole = oiio.ImageBuf(str(folder / "panel.png"))
    whole.read(force=True)
    pixels = whole.get_pixels(oiio.FLOAT)[..., :3]
    oiio.ImageCache().invalidate_all(True)
    width = SIZE[0] // len(DETAILS) // ZOOM
    details = [pixels[y : y + width * 3 // 4, x : x + width].repeat(ZOOM, 0).repeat(ZOOM, 1) for x, y in DETAILS]
    strip = oiio.ImageBuf(oiio.ImageSpec(SIZE[0], CAPTION_HEIGHT, 3, oiio.FLOAT))
    if not oiio.ImageBufAlgo.render_text(strip, 4, CAPTION_HEIGHT - 6, caption, 14, "DejaVuSans"):
        raise SystemExit(strip.geterror())
    stack = np.vstack([strip.get_pixels(oiio.FLOAT), pixels, np.hstack(details)])
    return np.pad(stack, ((0, GAP), (GAP // 2, GAP // 2), (0, 0)))


def draw(folder: Path, frames: dict[str, Any], path: Path) -> None:
    panels = [panel(folder, caption, linear) for caption, linear in frames.items()]
    rows = [np.hstack(panels[first : first + COLUMNS]) for first in range(0, len(panels), COLUMNS)]
    sheet = oiio.ImageBuf(np.vstack(rows))
    sheet.specmod().attribute("compression", "jpeg:88")
    sheet.specmod().attribute("jpeg:subsampling", "4:4:4")
    if not sheet.write(str(path), oiio.UINT8):
        raise SystemExit(sheet.geterror())
