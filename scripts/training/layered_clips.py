"""layered_clips.py FOLDER FIRST LAST

Samples layers of leaves, hairs and lamps as a path tracer would, through a pixel filter, a lens and a shutter. The
guides are then as noisy as real ones, and in step with the colour. A clip takes a tenth of the time of one of Cycles'.
"""

import json
import sys
from pathlib import Path

import numpy as np
from drawn_clips import MIDDLE, SIDE, between, write
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.special import ndtri

FINE, SIZE = 5, 512  # a layer's texels in a pixel, and along its side; it repeats
FIRST_LIT_SEED = 401  # from here on, the clips have small lamps out of focus
STEPS = np.float32([0.7548777, 0.5698403, 0.4142136, 0.7320508, 0.618034])  # of an even sequence


def smooth_noise(random: np.random.Generator, size: float, components: int) -> NDArray[np.float32]:
    values = gaussian_filter(random.normal(0, 1, (128, 128, components)), (size / 4, size / 4, 0), mode="wrap")
    return np.float32(values / values.std()).repeat(4, 0).repeat(4, 1)


def layer(random: np.random.Generator, kind: str, palette: NDArray[np.float32]) -> NDArray[np.float32]:
    """[row, column]: colour, coverage, albedo and normal."""
    count = 1 if kind == "wall" else int(between(random, 15, 350) if kind == "leaves" else between(random, 60, 900))
    owners = np.full((SIZE, SIZE), count if kind != "wall" else 0, np.int32)
    length = FINE * (between(random, 1.5, 9) if kind == "leaves" else between(random, 5, 30))
    width = length * random.uniform(0.2, 0.6) if kind == "leaves" else FINE * between(random, 0.08, 0.6)
    comb, tangle, crown = random.uniform(0, 7), between(random, 0.05, 1), random.random() < 0.5
    for index in range(count * (kind != "wall")):
        centre, size = random.uniform(0, SIZE, 2), random.uniform(0.5, 1.3)
        angle = np.arctan2(*(centre - SIZE / 2)) if crown else comb
        angle += random.normal(0, 3 if kind == "leaves" else tangle)
        along = np.arange(-length * size, length * size, 0.7)
        across = np.linspace(-1, 1, int(3 * width) + 1)[:, None] * width * size * (1 - (along / length / size) ** 2)
        places = complex(*centre[::-1]) + (along + 1j * across * (width > 0.5)) * np.exp(1j * angle)
        owners[places.imag.astype(int) % SIZE, places.real.astype(int) % SIZE] = index
    albedo = np.clip(palette[random.integers(len(palette), size=count)] * random.lognormal(0, 0.2, (count, 1)), 0, 1)
    normal = random.normal(0, between(random, 0.2, 2), (count, 3)) + (0, 0, 1)
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    shade = (1 + 0.6 * normal @ [0.6, 0.6, 0.5]) * random.lognormal(0, between(random, 0.05, 0.6), count)
    shine = between(random, 0.002, 0.15) * random.lognormal(0, 1, (count, 1))
    table = np.hstack([albedo * shade[:, None] + shine, np.ones((count, 1)), albedo, normal])
    texels = np.float32(np.vstack([table, np.zeros(10)]))[owners]
    if kind == "wall" or random.random() < 0.3:
        tint = np.exp(smooth_noise(random, between(random, 4, 30), random.choice([1, 3])) * between(random, 0.03, 0.6))
        texels[..., :3] *= tint
        texels[..., 4:7] = np.minimum(texels[..., 4:7] * tint, 1)
    texels[..., :3] *= np.exp(smooth_noise(random, between(random, 8, 60), 1) * between(random, 0.05, 0.6))
    if kind == "wall" and random.random() < 0.25:
        texels[..., 7:] = 0  # a sky
    return texels


def add_lamps(random: np.random.Generator, texels: NDArray[np.float32]) -> None:
    rows, columns = np.ogrid[:SIZE, :SIZE]
    size, power = FINE * between(random, 0.4, 2), between(random, 4, 150)
    for row, column in random.uniform(0, SIZE, (int(between(random, 4, 30)), 2)):
        light = power * random.lognormal(0, 0.4) * random.uniform(0.15, 1, 3)
        texels[(rows - row) ** 2 + (columns - column) ** 2 < size**2] = *light, 1, *light.clip(0, 1), 0, 0, 1


class Scene:
    def __init__(self, random: np.random.Generator, lit: bool) -> None:
        kind = random.choice(["leaves", "hair"])
        kinds = ["wall", *[kind] * (random.integers(0, 2) if lit else random.integers(1, 5))]
        palettes = [
            random.uniform(0.1, 0.9, (n, 1)) * random.uniform(0.1, 1, (n, 3)) for n in (1, random.integers(1, 5))
        ]
        layers = [layer(random, each, palettes[each != "wall"]) for each in kinds]
        if lit:
            add_lamps(random, layers[0])
        self.texels = np.concatenate([texels.reshape(-1, 10) for texels in layers])
        self.covered = self.texels[:, 3] > 0
        pan = complex(*random.normal(0, between(random, 0.3, 3), 2))
        parallax = complex(*random.normal(0, between(random, 0.02, 0.8), 2))
        self.speeds = np.complex64(pan + parallax * (np.arange(len(kinds)) * random.uniform(0.3, 1, len(kinds))))
        self.speeds[0] += complex(*random.normal(0, 1, 2)) * (random.random() < 0.4)
        self.spin = complex(*random.normal(0, between(random, 0.001, 0.01), 2))
        self.shutter = 0.5 * (random.random() < (0.65 if kind == "leaves" else 0.15))
        blurred = random.random() < (0.8 if self.shutter else 0.2)
        self.radii = np.float32((np.arange(len(kinds)) - random.uniform(0, 4)) * between(random, 0.2, 1.5) * blurred)
        if lit:
            self.radii[0] = between(random, 1, 9)
        self.noise = between(random, 0.3, 2.5)  # of one sample's light

    def render(self, random: np.random.Generator, frame: int, samples: int, noisy: bool) -> NDArray[np.float32]:
        rows, columns = np.mgrid[:SIDE, :SIDE, :1][:2].astype(np.float32) - SIDE / 2
        shifts = random.random((5, SIDE, SIDE, 1), np.float32)
        numbers = (shifts + STEPS[:, None, None, None] * np.arange(samples, dtype=np.float32)) % 1
        jitter = 0.41 * ndtri(numbers[:2] * 0.996 + 0.002)
        places, time = columns + jitter[0] + 1j * (rows + jitter[1]), frame - MIDDLE + (numbers[4] - 0.5) * self.shutter
        lens = np.sqrt(numbers[2]) * (np.cos(2 * np.pi * numbers[3]) + 1j * np.sin(2 * np.pi * numbers[3]))
        turned, hits = places * np.complex64(np.exp(-self.spin * (frame - MIDDLE))), 0
        for index, (speed, radius) in enumerate(zip(self.speeds, self.radii, strict=True)):
            own = (turned - speed * time + radius * lens) * FINE + SIZE * 8.5
            texel = (index * SIZE + (own.imag.astype(np.int32) & SIZE - 1)) * SIZE + (
                own.real.astype(np.int32) & SIZE - 1
            )
            hits = np.where(self.covered[texel], texel, hits)
        values, layers = self.texels[hits], np.asarray(hits) // SIZE**2
        if noisy:
            values[..., :3] *= np.float32(random.gamma(self.noise**-2, self.noise**2, (*layers.shape, 1)))
            values[..., :3] *= 1 + (random.random((*layers.shape, 3), np.float32) - 0.5) * min(self.noise, 1)
        speed = (
            self.speeds[layers].mean(2) * np.exp(self.spin * (frame - MIDDLE))
            + self.spin * (columns + 1j * rows)[..., 0]
        )
        speed = np.dstack([speed.real, speed.imag]) * (not self.shutter)
        return np.dstack([np.einsum("ijkl->ijl", values) / samples, 9 - layers[..., 0], -speed, speed])


def clip(folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    scene, one_seed = Scene(random, seed >= FIRST_LIT_SEED), random.random() < 0.2
    samples = int(random.choice([4, 8, 8, 16, 16, 16, 16, 32, 32, 64, 128]))
    for frame in range(MIDDLE - 5, MIDDLE + 6):
        chance = np.random.default_rng([seed, 1 if one_seed else frame])
        write(folder / f"noisy.{frame:04d}.exr", scene.render(chance, frame, samples, True))
    takes = [scene.render(random, MIDDLE, 192, False) for _ in range(4 if seed >= FIRST_LIT_SEED else 1)]
    write(folder / "reference0.exr", np.mean(takes, 0)[..., :4])
    (folder / "clip.json").write_text(json.dumps({"theme": "layered", "samples": samples}))


def main(root: str, first: str, last: str) -> None:
    for seed in range(int(first), int(last) + 1):
        folder = Path(root) / f"drawn-layers-{seed:05d}"
        if not (folder / "clip.json").exists():
            clip(folder, seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
