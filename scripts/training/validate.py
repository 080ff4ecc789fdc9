"""validate.py CLIPS [SVGF OPTION...]: the PSNR and energy of svgf's middle frame on each validation clip.

PSNR is taken after x / (1 + x) and the sRGB curve. The product of the errors against two independent references
stands for the squared error, so that their own noise does not count.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray


def read(path: Path) -> NDArray[np.float64]:
    return np.asarray(oiio.ImageBuf(str(path)).get_pixels(oiio.FLOAT)[..., :3], np.float64)


def display(light: NDArray[np.float64]) -> NDArray[np.float64]:
    value = light.clip(0) / (1 + light.clip(0))
    return np.where(value <= 0.0031308, 12.92 * value, 1.055 * value ** (1 / 2.4) - 0.055)


def score(result: Path, clip: Path) -> tuple[float, float]:
    test, halves = read(result), [read(clip / f"reference{half}.exr") for half in range(2)]
    first, second = (display(test) - display(half) for half in halves)
    return -10 * np.log10(max((first * second).mean(), 1e-7)), test.mean() / np.mean(halves)


def main(root: str, *options: str) -> None:
    scores = []
    for facts in sorted(Path(root).glob("*/clip.json")):
        with tempfile.TemporaryDirectory() as work:
            result = Path(work) / "0010.exr"
            command = ["svgf", *options, f"{facts.parent}/noisy.####.exr", "--frames", "10", "-o", f"{work}/####.exr"]
            subprocess.run(command, check=True)
            scores.append(score(result, facts.parent))
        print(
            facts.parent.name, *json.loads(facts.read_text()).values(), "{:.2f} dB, energy {:.3f}".format(*scores[-1])
        )
    print("mean {:.2f} dB, energy {:.3f}".format(*np.mean(scores, 0)))


if __name__ == "__main__":
    main(*sys.argv[1:])
