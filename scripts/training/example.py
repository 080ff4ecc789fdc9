"""example.py CLIP BEST_CHECKPOINT FAST_CHECKPOINT FOLDER

Stores what PyTorch makes of a clip's middle frame, as the halves of its green in FOLDER/PRESET.half.
The tests hold svgf to them.
"""

import sys
from pathlib import Path

import clips
import export
import torch
from kernels import Batch


def main(folder: str, best: str, fast: str, results: str) -> None:
    clip = clips.load(Path(folder), "noisy.0010.exr")
    for name, checkpoint in (("best", best), ("fast", fast)):
        network = export.load(checkpoint)
        with torch.no_grad():
            result = network(Batch([clip.whole(network.preset)], network.preset.distances()))
        green = (result[1, 0].clamp(min=0) / clip.exposure).half()
        Path(results, f"{name}.half").write_bytes(green.numpy().tobytes())


if __name__ == "__main__":
    main(*sys.argv[1:])
