"""Finishes the renders each way, and scores them against the reference."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import OpenImageIO as oiio

from .oidn import Denoiser
from .takes import REFERENCES, SCORED, Take

PASSES = {"Combined": "RGB", "Denoising Albedo": "RGB", "Denoising Normal": "XYZ"}


@dataclass(frozen=True)
class Result:
    label: str
    frames: list[Any]
    render_seconds: float
    finish_seconds: float
    guides: str = ""


def read(path: Path, name: str = "Combined") -> Any:
    channels = tuple(f"ViewLayer.{name}.{letter}" for letter in PASSES[name])
    return oiio.ImageBufAlgo.channels(oiio.ImageBuf(str(path)), channels).get_pixels(oiio.FLOAT)


def shown(linear: Any) -> Any:
    value = 1 - 1 / (1 + np.maximum(linear, 0))
    return np.where(value < 0.0031308, 12.92 * value, 1.055 * value ** (1 / 2.4) - 0.055)


def scores(folder: Path, frames: list[Any]) -> tuple[float, float]:
    """PSNR and temporal PSNR. The two references' noise is independent, so it cancels in the product of the errors."""
    first, second = (
        shown(np.array(frames)) - shown(np.array([read(take.path(folder, frame)) for frame in SCORED]))
        for take in REFERENCES
    )
    changes = np.diff(first, axis=0) * np.diff(second, axis=0)
    return float(-10 * np.log10(np.mean(first * second))), float(-10 * np.log10(np.mean(changes)))


def pipe_seconds(folder: Path, pipe: str) -> float:
    shell = subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", pipe], cwd=folder, env={**os.environ, "OMP_NUM_THREADS": "1"}
    )
    _, status, usage = os.wait4(shell.pid, 0)
    if status:
        raise SystemExit(f"failed: {pipe}")
    return float(usage.ru_utime + usage.ru_stime)


def through_postlens(folder: Path, label: str, take: Take, stages: str = "") -> Result:
    shot = f"{take.name}.#"
    pipe = f"svgf {shot}.exr {stages} --tee finished/{shot}.exr | tonemap -o finished/{shot}.png"
    seconds = min(pipe_seconds(folder, pipe) for _ in range(3)) / len(take.frames)
    return Result(
        label, [read(take.path(folder / "finished", frame)) for frame in SCORED], take.seconds(folder), seconds
    )


def through_oidn(folder: Path, denoiser: Denoiser, take: Take) -> Result:
    """With the guides that give the best PSNR."""
    runs = [denoiser.each_way(*(read(take.path(folder, frame), name) for name in PASSES)) for frame in SCORED]
    way = max(runs[0], key=lambda way: scores(folder, [run[way][0] for run in runs]))
    label = f"In camera, {take.samples} samples, Open Image Denoise"
    return Result(label, [run[way][0] for run in runs], take.seconds(folder), mean(run[way][1] for run in runs), way)


def print_table(folder: Path, results: list[Result]) -> None:
    print("| | CPU seconds a frame: render + finish | PSNR, dB | Temporal PSNR, dB |\n|---|--:|--:|--:|")
    for result in results:
        psnr, temporal = scores(folder, result.frames)
        seconds = f"{result.render_seconds:.1f} + {result.finish_seconds:.2f}"
        print(f"| {result.label} | {seconds} | {psnr:.1f} | {temporal:.1f} |")
    print("\nOpen Image Denoise did best with:", "; ".join(result.guides for result in results if result.guides))
