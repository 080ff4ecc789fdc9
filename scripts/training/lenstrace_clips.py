"""lenstrace_clips.py FOLDER FIRST LAST [validation]

Renders clips as cycles_clips.py does, with lenstrace, whose pixel filter and guides differ from Cycles'.
"""

import colorsys
import json
import math
import subprocess
import sys
from pathlib import Path
from random import Random

SAMPLES = (1, 4, 4, 8, 16, 16, 16, 16, 32, 32, 64, 128)
Point = tuple[float, ...]


def words(point: Point) -> str:
    return " ".join(f"{value:.5f}" for value in point)


def moved(point: Point, way: Point, times: float = 1) -> Point:
    return tuple(a + b * times for a, b in zip(point, way, strict=True))


class Scene:
    def __init__(self, seed: int, folder: Path) -> None:
        self.random, self.folder = Random(seed), folder
        self.lines: list[str] = []
        self.pixel = self.between(0.015, 0.07)  # metres, at the subject

    def between(self, low: float, high: float) -> float:
        return math.exp(self.random.uniform(math.log(low), math.log(high)))

    def spread(self, size: float) -> Point:
        return tuple(self.random.gauss(0, size) for _ in range(3))

    def place(self, reach: float, height: float) -> Point:
        return self.random.gauss(0, reach), height, self.random.gauss(0, reach)

    def color(self, saturation: float = 0.9, darkest: float = 0.05) -> str:
        random = self.random
        return words(colorsys.hsv_to_rgb(random.random(), saturation * random.random(), random.uniform(darkest, 0.9)))

    def material(self, kind: str = "", intensity: float = 1) -> str:
        kind = kind or self.random.choice(["diffuse", "diffuse", "plastic", "plastic", "metal", "glass"])
        line = f"{kind} color {self.color() if kind in ('diffuse', 'plastic') else self.color(0.5, 0.8)}"
        if kind in ("plastic", "metal"):
            line += f" roughness {self.between(0.03, 0.6):.3f}"
        if kind in ("diffuse", "plastic") and self.random.random() < 0.5:
            line += f" checker {self.color()} cell {self.between(0.04, 0.8):.3f}"
        name = f"m{len(self.lines)}"
        self.lines.append(f"material {name} {line}" + f" intensity {intensity:.3f}" * (kind == "emissive"))
        return f"material {name}"

    def add(self, shape: str, at: Point, restless: float = 0, turn: Point = (0, 0, 0)) -> None:
        self.lines.append(f"{shape} at {words(at)} rotate {words(turn)}")
        if self.random.random() < restless:
            speed, spin = (self.pixel * self.between(0.1, 4) * unit for unit in (1, 57))
            at, turn = moved(at, self.spread(speed), 9), moved(turn, self.spread(spin), 9)
            self.lines[-1] += f"\nkey frame 16 at {words(at)} rotate {words(turn)}"

    def strands(self, leaves: bool) -> str:
        """Writes a ball of hair, or a bush."""
        width = self.between(0.02, 0.08) if leaves else self.between(0.002, 0.012)
        length, tangle, text = 3 * width if leaves else self.between(0.1, 0.6), self.between(0.05, 0.6), []
        for _ in range(int(self.between(300, 3000 if leaves else 12000))):
            way = self.spread(1)
            way = moved((0, 0, 0), way, 1 / math.hypot(*way))
            root = self.spread(0.4) if leaves else moved((0, 0, 0), way, 0.4)
            tip = moved(root, moved(way, self.spread(tangle)), length)
            text += [f"v {words(corner)}" for corner in (root, moved(root, self.spread(width)), tip)] + ["f -3 -2 -1"]
        name = f"strands{len(self.lines)}.obj"
        (self.folder / name).write_text("\n".join(text) + "\n")
        return f"mesh file {name}"

    def things(self) -> None:
        random = self.random
        restless = random.choice([0, 0.3, 0.7])
        self.add(f"box size 30 0.1 30 {self.material(random.choice(['diffuse', 'plastic']))}", (0, -0.063, 0))
        for _ in range(random.randint(4, 16)):
            size = self.between(0.1, 0.6)
            sides = words(tuple(2 * size * self.between(0.2, 2) for _ in range(3)))
            shape = random.choice([f"sphere radius {size:.3f}", f"box size {sides}"])
            self.add(
                f"{shape} {self.material()}",
                self.place(1.3, size * random.choice([1, 1, 3])),
                restless,
                self.spread(30),
            )
        for _ in range(random.choice([0, 0, 0, 0, 1])):
            surface = self.material(random.choice(["diffuse", "plastic"]))
            self.add(f"{self.strands(random.random() < 0.4)} {surface}", self.place(0.7, 0.7), 0.5)
        if random.random() < 0.3:
            width, gap = self.between(0.005, 0.06), self.between(0.08, 0.4)
            self.add(
                f"box size {width:.4f} 2 {width:.4f} {self.material('plastic')}",
                (-2, 1, random.gauss(0, 1)),
                0,
                self.spread(8),
            )
            self.lines.append(f"repeat count {int(4 / gap)} step {gap:.3f} 0 {random.gauss(0, gap / 2):.3f}")

    def lights(self) -> None:
        random = self.random
        indoors, dark = random.random() < 0.2, random.random() < 0.35
        self.lines.append(
            f"sky color {self.color(0.5, 0.4)} zenith {self.color(0.7, 0.3)} intensity {0.04 if dark else 1}"
        )
        walls = [
            ("20 0.1 20", (0, 4.5, 0)),
            ("20 9 0.1", (0, 0, -4)),
            ("0.1 9 20", (-7, 0, 0)),
            ("20 9 0.1", (0, 0, 9)),
        ]
        for size, at in walls * indoors:
            self.add(f"box size {size} {self.material('diffuse')}", at)
        for _ in range(random.randint(1, 3)):
            radius = self.between(0.05, 0.7)
            glow = self.material("emissive", self.between(2, 12) * (0.15 if dark else 1) / radius**2)
            self.add(f"sphere radius {radius:.3f} {glow}", self.place(2.2, random.uniform(1.5, 3.7)), 0.3)
        if not indoors and not dark and random.random() < 0.5:
            self.lines.append(f"directional direction {words(self.place(1, -1))} intensity {self.between(1, 4):.2f}")
        for _ in range(random.randint(3, 25) * (random.random() < (0.9 if dark else 0.25))):
            bulb = f"sphere radius {self.between(0.01, 0.12):.3f} {self.material('emissive', self.between(5, 800))}"
            self.add(bulb, self.place(1.5, random.uniform(0.1, 2)), 0.1)

    def camera(self, width: int, lens_blur: bool) -> None:
        random, distance = self.random, self.random.uniform(3, 7)
        aim, around = self.place(0.4, random.uniform(0.3, 1.3)), random.gauss(0, 0.6)
        start = moved(aim, (math.sin(around), random.uniform(0.05, 0.4), math.cos(around)), distance)
        focal = 36 * distance / (self.pixel * width)
        lens = f" fstop {focal / 1000 / (self.pixel * self.between(3, 30)):.4f}" * lens_blur
        self.lines.append(f"camera from {words(start)} to {words(aim)} focal {focal:.2f}{lens}")
        if random.random() > 0.12:
            right, up, back = self.spread(self.pixel * self.between(0.4, 6))
            end, pan = moved(start, (right, abs(up) / 4, back), 15), self.spread(self.pixel * self.between(0.1, 2))
            self.lines.append(f"key frame 16 from {words(end)} to {words(moved(aim, pan, 15))}")


def clip(folder: Path, seed: int, validation: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    scene, (width, height) = Scene(seed, folder), (192, 128) if validation else (64, 64)
    samples = scene.random.choice(SAMPLES)
    scene.lines.append(f"render width {width} height {height} depth 3" + " transparent" * (scene.random.random() < 0.2))
    scene.lines[-1] += " clamp 10" * (scene.random.random() < 0.6)
    scene.things()
    scene.lights()
    scene.camera(width, scene.random.random() < 0.2)
    (folder / "clip.scene").write_text("\n".join(scene.lines) + "\n")

    def trace(*options: str) -> None:
        subprocess.run(["lenstrace", "clip.scene", "--threads", "1", *options], cwd=folder, check=True)

    trace(
        "--spp",
        str(samples),
        "--frames",
        "5-15",
        "--passes",
        "color,albedo,normal,depth,motion,forward-motion,id",
        "-o",
        "noisy.####.exr",
    )
    for half in range(1 + validation):
        reference = ("--spp", str(max(256, 4 * samples)), "--seed", str(half + 1), "--passes", "color")
        trace(*reference, "--frames", "10", "-o", f"reference{half}.exr")
    for mesh in folder.glob("*.obj"):
        mesh.unlink()
    facts = {"theme": "lenstrace", "samples": samples, "one_seed": False, "motion_blur": False}
    (folder / "clip.json").write_text(json.dumps(facts))


def main(root: str, first: str, last: str, kind: str = "training") -> None:
    for seed in range(int(first), int(last) + 1):
        folder = Path(root) / f"lenstrace-{seed:05d}"
        if not (folder / "clip.json").exists():
            clip(folder, seed, kind == "validation")


if __name__ == "__main__":
    main(*sys.argv[1:])
