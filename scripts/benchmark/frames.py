"""The benchmark's inputs, rendered when first needed."""

import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
SCENES = ROOT / "data" / "scenes"
SHOT_LENGTH = 4
GUIDES = "color,depth,normal,albedo,motion,forward-motion,id"


class Frames:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def shot(self, kind: str, size: tuple[int, int], radius: float, compression: str = "zip") -> Path:
        """The folder that holds frames 1.exr, 2.exr, ... of this kind."""
        name = f"{kind}-{size[0]}x{size[1]}" + (f"-{radius:g}" if kind == "coc" else "") + f"-{compression}"
        folder = self.folder / name
        if not (folder / f"{SHOT_LENGTH}.exr").exists():
            if compression == "zip":
                command = self._recipe(kind, size, radius)
            else:
                command = f"exrprobe --quiet {self._pattern(kind, size, radius)}"
            command += f" --compression {compression} -o {shlex.quote(str(folder / '#.exr'))}"
            subprocess.run(["bash", "-o", "pipefail", "-c", command], check=True)
        return folder

    def _pattern(self, kind: str, size: tuple[int, int], radius: float) -> str:
        return shlex.quote(str(self.shot(kind, size, radius) / "#.exr"))

    def _recipe(self, kind: str, size: tuple[int, int], radius: float) -> str:
        def render(scene: str, passes: str, samples: int = 1, height: int = size[1]) -> str:
            path = shlex.quote(str(SCENES / scene))
            options = f"--pinhole --size {size[0]}x{height} --spp {samples} --frames 1-{SHOT_LENGTH}"
            return f"lenstrace {path} {options} --passes {passes}"

        if kind == "coc":
            # The pawns scene is focused at 0.51 m with a 50 mm lens. Other sizes keep the f-stop.
            return f"coc --fstop {0.025 * 1920 * 50 / 36 / 0.51 / radius:.3f} {self._pattern('depth', size, radius)}"
        if kind == "other":  # something to compare "color" with
            return f"tonemap --operator reinhard {self._pattern('color', size, radius)}"
        if kind in ("wide", "parts"):
            return f"exrprobe --quiet {self._pattern('passes', size, radius)} -o - | mkwide {kind} | exrprobe --quiet"
        return {
            "color": render("pawns.scene", "color", 2),
            "depth": render("pawns.scene", "color,depth", 2),
            "motion": render("../../tests/quality/race.scene", "color,depth,motion,forward-motion", 2),
            "noisy": render("pawns.scene", GUIDES),
            "hall": render("hall.scene", "color,depth,normal,albedo,roughness,metalness") + " --bounces 1",
            "passes": render("../../tests/quality/fence.scene", "all", 2),
            "deep": render("../../tests/quality/fence.scene", "color,depth", 4) + " --deep",
            "sky": render("pawns.scene", "color", height=size[0] // 2),
        }[kind]
