"""The renders that the comparison needs, each made once."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

SIZE = (384, 216)
SCORED = (10, 11)
SHOT = range(4, 18)  # svgf reads five frames on each side of those that motionblur reads


@dataclass(frozen=True)
class Take:
    name: str
    samples: int
    seed: int
    frames: Sequence[int] = SCORED
    pinhole: bool = False

    def path(self, folder: Path, frame: int | str) -> Path:
        return folder / f"{self.name}.{frame}.exr"

    def seconds(self, folder: Path) -> float:
        return mean(float(self.path(folder, frame).with_suffix(".seconds").read_text()) for frame in self.frames)

    def render(self, folder: Path) -> None:
        # The time is written last, so it marks a whole frame.
        missing = [frame for frame in self.frames if not self.path(folder, frame).with_suffix(".seconds").exists()]
        batch = max(1, 512 // self.samples)
        for first in range(0, len(missing), batch):
            frames = missing[first : first + batch]
            print(f"Rendering {self.name}, frames {frames}", flush=True)
            script = Path(__file__).with_name("render.py")
            blender = ["blender", "-b", "-t", "1", "--factory-startup", "--python-exit-code", "1", "-P", script, "--"]
            words = [*blender, folder, self.name, *SIZE, self.samples, self.seed, *frames]
            run = subprocess.run([*map(str, words), *["--prepare"] * self.pinhole], capture_output=True, text=True)
            if run.returncode:
                raise SystemExit(f"{run.stderr}Blender failed with status {run.returncode}")


PINHOLE = Take("pinhole-16", 16, 1, SHOT, pinhole=True)
IN_CAMERA = (Take("camera-16", 16, 2, SHOT[1:-1]), Take("camera-64", 64, 3), Take("camera-256", 256, 4))
REFERENCES = (Take("reference-a", 512, 5), Take("reference-b", 512, 6))
