"""drawn_clips.py FOLDER FIRST LAST

Draws clips of flat, moving shapes with made-up noise. They cost next to nothing and their references are exact, so
they supply what renders cannot afford: nearly clean frames, and noise unlike that of any one renderer.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

SIDE, FINE, MIDDLE = 64, 3, 10
LAST_SOFT_SEED = 250  # later clips have less noise, and a box filter, whose edges resampling would blur
LAST_NOISY_SEED = 450  # and after these, next to none
LAST_FAINT_SEED = 650  # and the rest have one sample, and dark joints between their textures' cells
NAMES = "R G B A albedo.R albedo.G albedo.B N.X N.Y N.Z Z motion.X motion.Y forward.X forward.Y".split()


def between(random: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


@dataclass
class Shape:
    kind: str
    centre: complex
    speed: complex
    turn: complex
    size: float
    cell: float  # of its texture
    texture: NDArray[np.float32]  # [row, column, component]
    in_albedo: bool  # or else the texture is in the light
    light: NDArray[np.float32]
    normal: NDArray[np.float32]
    round: bool
    noise: float
    alpha: float
    joint: tuple[float, float] = (0, 0)  # its width in pixels, and its colour


def shape(random: np.random.Generator, kind: str, pan: complex, noise: float) -> Shape:
    def anywhere(size: float) -> complex:
        return complex(*random.normal(0, size, 2))

    texture = random.uniform(0, 1, (16, 16, random.choice([1, 3])))
    if random.random() < 0.3:
        texture = (np.indices((16, 16)).sum(0) % 2)[..., None] * 1.0
    colors = random.uniform(0.02, 0.9, (2, 1)) * random.uniform(0.3, 1, (2, 3))
    texture = colors[0] + (colors[1] - colors[0]) * texture * (random.random() < 0.6 and kind != "lamp")
    light = between(random, 5, 2000) if kind == "lamp" else between(random, 0.2, 3)
    normal, clean = random.normal(0, 1, 3), kind == "lamp" or random.random() < 0.12
    return Shape(
        kind,
        anywhere(20),
        pan * random.uniform(0.7, 1.3) + anywhere(1) * (random.random() < 0.3),
        np.exp(1j * random.uniform(0, 7) * (random.random() < 0.8)),
        between(random, 0.4, 4)
        if kind == "lamp"
        else between(random, 0.3, 8)
        if kind == "bar"
        else between(random, 3, 25),
        between(random, 1, 14),
        texture.astype(np.float32),
        random.random() < 0.7,
        np.float32(light * random.uniform(0.7, 1.3, 3)),
        np.float32(normal / np.linalg.norm(normal) * (random.random() < 0.85)),
        random.random() < 0.4,
        0 if clean else noise * between(random, 0.5, 2),
        random.uniform(0.1, 0.9) if random.random() < 0.08 else float(kind != "wall" or random.random() < 0.85),
    )


def draw(shapes: list[Shape], time: int, shadow: tuple[complex, complex, float]) -> NDArray[np.float32]:
    """Finely, in the order of NAMES and then the noise's strength."""
    rows, columns = (np.mgrid[: SIDE * FINE, : SIDE * FINE].astype(np.float32) + 0.5) / FINE - SIDE / 2
    places = columns + 1j * rows
    image = np.zeros((*places.shape, len(NAMES) + 1), np.float32)
    for index, each in enumerate(shapes):
        own = (places - each.centre - each.speed * time) * each.turn
        inside = abs(own.real if each.kind == "bar" else own) < (1e9 if each.kind == "wall" else each.size)
        own = own[inside]
        color = each.texture[(own.imag // each.cell).astype(int) % 16, (own.real // each.cell).astype(int) % 16]
        color[np.minimum(own.real % (2 * each.cell), own.imag % each.cell) < each.joint[0]] = each.joint[1]
        bulge = np.stack([own.real, own.imag, 0 * own.real], 1) / max(each.size, 3) * each.round
        normal = each.normal + bulge * each.normal.any()
        normal /= np.linalg.norm(normal, axis=1, keepdims=True) + 1e-9
        pixels = np.empty((len(own), image.shape[2]), np.float32)
        pixels[:, :3] = color * each.light * each.alpha * (1 + 0.8 * normal[:, :1])
        pixels[:, 4:7], pixels[:, 7:10] = (color if each.in_albedo else each.texture[0, 0]), normal
        pixels[:, 4:10] *= each.alpha > 0
        speed = each.speed.real, each.speed.imag
        pixels[:, [3, *range(10, 16)]] = each.alpha, 20 - index, -speed[0], -speed[1], *speed, each.noise
        image[inside] = pixels
    way, speed_of_shadow, depth = shadow
    image[..., :3] *= (1 - depth * np.clip(((places - speed_of_shadow * time) * way).real, 0, 1))[..., None]
    return image


def write(path: Path, pixels: NDArray[np.float32]) -> None:
    header = oiio.ImageSpec(SIDE, SIDE, pixels.shape[2], "half")
    header.channelnames = NAMES[: pixels.shape[2]]
    output = oiio.ImageOutput.create(str(path))
    output.open(str(path), header)
    output.write_image(np.ascontiguousarray(np.minimum(pixels, 6e4), np.float32))
    output.close()


def clip(folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    aliased, one_seed, tinted, still, clean = random.random(5) < (0.2, 0.12, 0.5, 0.25, 0.06)
    if seed > LAST_FAINT_SEED:
        aliased, still = np.True_, still & tinted
    noise = between(random, 0.4, 1.5) if aliased else between(random, 0.005, 0.8) * (not clean)
    boxed = seed > LAST_SOFT_SEED and not aliased
    noise *= 0.03 if seed > LAST_NOISY_SEED and not aliased else 0.3 if boxed else 1
    pan = complex(*random.normal(0, between(random, 0.3, 3), 2)) * (not still)
    kinds = ["wall", *random.choice(["disc", "disc", "bar", "lamp"], random.choice([0, 2, 5, 9, 14]))]
    shapes = [shape(random, kind, pan, noise) for kind in kinds]
    for each in shapes if seed > LAST_FAINT_SEED else ():
        if each.kind != "lamp" and each.cell > 2 and random.random() < 0.6:
            each.joint, each.in_albedo = (each.cell * between(random, 0.04, 0.3), between(random, 0.0005, 0.3)), True
    edge = np.exp(1j * random.uniform(0, 7)) / between(random, 0.3, 30)
    shadow = edge, pan + complex(*random.normal(0, 2, 2)) * (random.random() < 0.5), random.choice([0, 0, 0.5, 0.9])
    width, spread = (
        (0.41 if aliased else random.uniform(0.3, 0.55)) * FINE,
        random.choice([0, 0, 0, random.uniform(0.4, 0.6)]),
    )
    fireflies = between(random, 2e-5, 2e-4) * (noise > 0.1 and random.random() < 0.3)
    for frame in range(MIDDLE - 5, MIDDLE + 6):
        fine = draw(shapes, frame - MIDDLE, shadow)
        pixels = fine[1::FINE, 1::FINE].copy()
        rows = gaussian_filter(fine[..., :10], (width, 0, 0))[1::FINE]
        filtered = gaussian_filter(rows, (0, width, 0))[:, 1::FINE]
        if boxed:
            filtered = fine[..., :10].reshape(SIDE, FINE, SIDE, FINE, 10).mean((1, 3))
        if frame == MIDDLE:
            write(folder / "reference0.exr", filtered[..., :4])
        if not aliased:
            pixels[..., :10] = filtered
        chance = np.random.default_rng([seed, 0 if one_seed else frame])
        variance = np.maximum(pixels[..., -1:], 1e-4) ** 2
        factor = chance.gamma(1 / variance, variance)
        factor = factor * (chance.gamma(4 / variance, variance / 4, (SIDE, SIDE, 3)) if tinted else 1)
        factor = gaussian_filter(factor, (spread, spread, 0))
        factor += (chance.random((SIDE, SIDE, 1)) < fireflies) * between(chance, 50, 30000)
        alpha = pixels[..., 3:4].clip(1e-6, 1)
        if 0 < noise and not aliased:  # each sample either hits or misses
            samples = int(np.clip(1 / noise**2, 4, 256))
            pixels[..., :4] *= np.where(alpha > 0.01, chance.binomial(samples, alpha) / samples / alpha, 1)
        pixels[..., :3] *= factor
        write(folder / f"noisy.{frame:04d}.exr", pixels[..., :-1])
    (folder / "clip.json").write_text(json.dumps({"theme": "drawn", "samples": 0}))


def main(root: str, first: str, last: str) -> None:
    for seed in range(int(first), int(last) + 1):
        folder = Path(root) / f"drawn-{seed:05d}"
        if not (folder / "clip.json").exists():
            clip(folder, seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
