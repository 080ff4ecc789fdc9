"""export.py CHECKPOINT WEIGHTS: writes the file that tools/svgf/learned/weights.c reads."""

import struct
import sys
from pathlib import Path

import torch
from model import Denoiser, Layer, Preset
from torch.nn import functional as F


def load(checkpoint: str) -> Denoiser:
    """With its weights rounded to halves, as they are stored."""
    saved = torch.load(checkpoint)
    network = Denoiser(Preset(**saved["preset"]))
    network.load_state_dict(saved["states"][0])
    return network.half().float().eval()


def words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}H", *numbers)


def main(checkpoint: str, weights: str) -> None:
    network = load(checkpoint)
    preset = network.preset
    data = words(len(preset.widths), preset.doubled_from, len(preset.spacings), *preset.spacings)
    for layer in network.modules():
        if isinstance(layer, Layer):
            spare = -layer.outputs % 8
            data += words(layer.inputs, layer.outputs + spare, layer.side)
            for values in (F.pad(layer.weight, (0, 0, 0, spare)), F.pad(layer.bias, (0, spare))):
                data += values.detach().half().numpy().tobytes()
    Path(weights).write_bytes(data)


if __name__ == "__main__":
    main(*sys.argv[1:])
