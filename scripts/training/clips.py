"""Rendered clips as aligned windows, and random samples of them."""

import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import torch
from kernels import ALBEDO, ALPHA, BEFORE_CHANNELS, BUILD, CHANNELS, COLOR, Sample
from model import Preset
from torch import Tensor

PLANES, MIDDLE = BEFORE_CHANNELS + CHANNELS, 10
SHARES = {"cycles": 1, "aliased": 0.4, "lenstrace": 1.6, "drawn-layers": 0.25, "drawn": 0.2}


@dataclass
class Clip:
    name: str
    window: Tensor  # the frame, its past and its future
    reference: Tensor  # RGBA
    past: int
    future: int
    aliasing: float
    one_seed: float
    exposure: float  # that both have been given

    def share(self, side: int) -> float:
        """How often it is taken for samples of that size."""
        fits = side <= min(self.reference.shape[1:])
        return fits * SHARES[self.name.rsplit("-", 1)[0]] * (1 + self.one_seed / 2)

    def frames(self, preset: Preset, past: int, future: int, reverse: bool = False) -> list[int]:
        sides = [range(1, self.past + 1), range(self.past + 1, self.past + self.future + 1)][:: -1 if reverse else 1]
        chosen = [[*side[:wanted], *[-1] * 16] for side, wanted in zip(sides, (past, future), strict=True)]
        return [0, *chosen[0][: preset.past], *chosen[1][: preset.future]]

    def whole(self, preset: Preset) -> Sample:
        frames = self.frames(preset, preset.past, preset.future)
        return Sample(self.window, frames, torch.ones(len(frames), PLANES), self.aliasing, self.one_seed)


def load(folder: Path, reference: str = "reference0.exr") -> Clip:
    command: list[str | Path] = [BUILD / "training/align", folder / "noisy.####.exr", str(MIDDLE), folder / reference]
    data = bytearray(subprocess.run(command, check=True, capture_output=True).stdout)
    width, height, past, future, *facts = torch.frombuffer(data, dtype=torch.float32, count=7).tolist()
    planes = torch.frombuffer(data, dtype=torch.half, offset=28).view(-1, int(height), int(width))
    return Clip(folder.name, planes[:-4].unflatten(0, (-1, PLANES)), planes[-4:], int(past), int(future), *facts)


def finished(root: Path) -> list[Path]:
    return sorted(facts.parent for facts in root.glob("*/clip.json"))


def turn(clip: Clip, random: Random) -> None:
    """Mirrors the clip, and exchanges its axes and components. This costs too much to do for every sample."""
    order, flips, transposed = (
        random.sample(range(3), 3),
        [a for a in (-1, -2) if random.random() < 0.5],
        random.random(),
    )
    planes = list(range(PLANES))
    for first, three in ((1, random.sample(range(3), 3)), (ALBEDO, order), (COLOR, order)):
        first += BEFORE_CHANNELS
        planes[first : first + 3] = [first + n for n in three]
    clip.window, clip.reference = (
        (values.mT if transposed < 0.5 else values).flip(flips).contiguous()
        for values in (clip.window[:, planes], clip.reference[[*order, 3]])
    )


def soften(planes: Tensor, share: float) -> Tensor:
    """As a wider pixel filter would, which spreads the noise too."""
    for axis in (-1, -2):
        size = planes.shape[axis]
        padded = torch.cat([planes.narrow(axis, 0, 1), planes, planes.narrow(axis, size - 1, 1)], axis)
        planes = torch.lerp(planes, padded.narrow(axis, 0, size) / 2 + padded.narrow(axis, 2, size) / 2, share)
    return planes


def lighting(preset: Preset, random: Random) -> Tensor:
    """Each frame's gain. Mostly 1, but lights are also switched, faded and made to flicker."""
    times = torch.tensor([0, *range(-1, -preset.past - 1, -1), *range(1, preset.future + 1)])
    chance, stops = random.random(), random.gauss(0, 1) * 2 ** random.uniform(-3, 3)
    if chance < 0.04:
        return 2 ** (min(stops, 8) * (times * random.choice((-1, -1, 1)) >= random.choice((1, 1, 2, 3))))
    if chance < 0.06:
        return 2 ** (stops / 16 * times)
    if chance < 0.07:
        return 2 ** (stops / 8 * torch.tensor([random.gauss(0, 1) * bool(time) for time in times]))
    return torch.ones(len(times))


def sample(clip: Clip, preset: Preset, side: int, random: Random) -> tuple[Sample, Tensor, float]:
    """A random crop, its reference, and the gain that shows both about as they were meant to be seen."""
    if random.random() < 0.04:
        turn(clip, random)
    top, left = (random.randint(0, size - side) for size in clip.reference.shape[1:])
    window, reference = (planes[..., top : top + side, left : left + side] for planes in (clip.window, clip.reference))
    if random.random() < 0.03 and not clip.aliasing:
        share = random.uniform(0.1, 0.35)
        window = torch.cat([window[:, :BEFORE_CHANNELS], soften(window[:, BEFORE_CHANNELS:], share)], 1)
        reference = soften(reference, share)

    chance, reach = random.random(), [preset.past, preset.future]
    if chance < 0.17:
        reach = [0, 0]
    elif chance < 0.28:
        reach = [random.choice([0, 1, 2, 3, 5]), random.choice([0, 2, 4, 5])]
    elif chance < 0.4:
        reach[random.randrange(2)] = 4
    frames = clip.frames(preset, reach[0], reach[1], random.random() < 0.5)

    exposure = 2 ** random.gauss(0, 1.1)
    light = [exposure * 2 ** random.gauss(0, 0.25) for _ in range(3)]
    bare = random.random() < 0.05
    surface, normal, albedo = (float(not bare and random.random() > odds) for odds in (0.1, 0.03, 0.04))
    gains = [1, 1, 1, surface, *(normal * random.choice((-1, 1)) for _ in range(3)), *[albedo] * 3, *light, 1]
    taken = replace(clip.whole(preset), window=window, frames=frames, gains=torch.tensor(gains).repeat(len(frames), 1))
    taken.gains[:, BEFORE_CHANNELS + COLOR : BEFORE_CHANNELS + ALPHA] *= lighting(preset, random)[:, None]
    taken.one_seed *= max(frames) > 0
    shown = min(max(clip.exposure**-0.5, 0.35), 2) / exposure * 2 ** random.gauss(0, 0.5)
    return (
        taken,
        reference.float() * torch.tensor(gains[BEFORE_CHANNELS + COLOR : BEFORE_CHANNELS + ALPHA + 1])[:, None, None],
        shown,
    )
