"""svgf's own kernels as PyTorch functions, through kernels.simd.c. Every picture is [channel, sample, row, column]."""

import ctypes
import functools
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

BUILD = Path(os.environ.get("BUILD", Path(__file__).parents[2] / "build"))
LIBRARY = ctypes.CDLL(str(BUILD / "training/kernels.so"))

# As in tools/svgf/snapshot.h and tools/svgf/learned/.
ALBEDO, COLOR, ALPHA, CHANNELS = 4, 7, 10, 11
BEFORE_CHANNELS = 3  # planes of a window: how far between pixels, how far moved, whether inside
TILE, TILE_PLANES, TILE_STEP, BLOCK_COUNT = 32, 19, 1040, 256
COMPARISONS, TRUSTS, STATISTICS, DESCRIPTIONS = 24, 5, 13, 32
PIXEL_OUTPUTS, FIRST_PASS, PASS_OUTPUTS = 8, 11, 8  # the first act on each pixel alone


@dataclass
class Sample:
    window: Tensor  # halves, [frame, plane, row, column]
    frames: list[int]  # which of them are the frame and its neighbours; -1 for none
    gains: Tensor  # [frame, plane]
    aliasing: float
    one_seed: float


def call(name: str, *arguments: Any) -> None:
    getattr(LIBRARY, name)(*(ctypes.c_void_p(a.data_ptr()) if isinstance(a, Tensor) else a for a in arguments))


@functools.cache
def structure(fields: tuple[tuple[str, Any], ...]) -> Any:
    return type("Record", (ctypes.Structure,), {"_fields_": list(fields)})


def record(*fields: int | Tensor) -> Any:
    """A pointer to a C structure of ints and pointers."""
    kinds = [(f"f{n}", ctypes.c_void_p if isinstance(f, Tensor) else ctypes.c_int) for n, f in enumerate(fields)]
    return ctypes.pointer(structure(tuple(kinds))(*(f.data_ptr() if isinstance(f, Tensor) else f for f in fields)))


def roomy(*shape: int, dtype: torch.dtype = torch.float32, zero: bool = False) -> Tensor:
    """The kernels read a vector beyond either end of a picture, and add 0 there."""
    values = (torch.zeros if zero else torch.empty)(math.prod(shape) + 64, dtype=dtype)
    values[:32] = values[-32:] = 0
    return values[32:-32].view(shape)


class Batch:
    """Samples of one size, with their neighbours compared."""

    def __init__(self, samples: list[Sample], distances: list[int], limit: float = 0) -> None:
        self.limit = limit  # for `temper`
        self.shape = (len(samples), *samples[0].window.shape[2:])
        count, frames = math.prod(self.shape) // TILE**2, len(distances) + 1
        self.held = (
            torch.tensor([0, *distances], dtype=torch.int32),
            torch.tensor([[sample.aliasing, sample.one_seed] for sample in samples], dtype=torch.float32),
            torch.empty(count, frames, TILE_PLANES, TILE_STEP),
        )
        self.record = record(*self.shape, frames, *self.held)
        self.comparisons = torch.empty(count, frames - 1, COMPARISONS, BLOCK_COUNT)
        self.seen = torch.empty(count, frames - 1, 1, BLOCK_COUNT)
        for index, sample in enumerate(samples):
            steps = [ctypes.c_long(step) for step in sample.window.stride()[1:3]]
            choices = torch.tensor(sample.frames, dtype=torch.int32), sample.gains
            call("compare", self.record, index, sample.window, *steps, *choices, self.comparisons, self.seen)


class Average(torch.autograd.Function):
    """Gives the mean, the frame itself from its albedo on, the network's inputs as words and the contrast."""

    @staticmethod
    def forward(context: Any, batch: Batch, trust: Tensor) -> tuple[Tensor, ...]:
        mean, own, contrast = (roomy(count, *batch.shape) for count in (CHANNELS, CHANNELS - ALBEDO, 1))
        descriptions, trust = roomy(DESCRIPTIONS // 4, *batch.shape, dtype=torch.int32), trust.contiguous()
        call("average", batch.record, trust, mean, own, descriptions, contrast, roomy(STATISTICS, *batch.shape))
        context.batch = batch
        context.save_for_backward(trust, mean)
        context.mark_non_differentiable(own, descriptions, contrast)
        context.set_materialize_grads(False)
        return mean, own, descriptions, contrast

    @staticmethod
    def backward(context: Any, *pulls: Tensor) -> tuple[None, Tensor]:
        trust, mean = context.saved_tensors
        call("average_gradient", context.batch.record, trust, mean, pulls[0].contiguous(), by_trust := trust * 0)
        return None, temper(by_trust, 1, context.batch.limit)


def blend_own(mean: Tensor, own: Tensor, outputs: Tensor) -> Tensor:
    return torch.lerp(mean, own, (outputs[3] / 4).clamp(-1, 1))


def restore(start: Tensor, smooth: Tensor, outputs: Tensor, own: Tensor, contrast: Tensor) -> Tensor:
    """As restore_row. The images begin with the albedo."""
    (sharp, start_color, start_alpha), (blurred, color, alpha) = start.split(3), smooth.split(3)
    trust, kept, alpha_kept, _, own_albedo, gain = outputs.split([1, 1, 1, 1, 1, 3])
    sharp, blurred = sharp.relu(), blurred.relu()
    color = color * (1 + trust.sigmoid() * (sharp - blurred) / (blurred + 0.008))
    change = gain * contrast + own_albedo * (own[:3] - sharp) / (sharp + 0.008)
    color = torch.lerp(color, start_color, (kept - 3).sigmoid()) * (1 + (change / 4).clamp(-0.8, 2))
    return torch.cat([color, torch.lerp(alpha, start_alpha, alpha_kept.sigmoid())])


def temper(gradient: Tensor, axis: int, limit: float) -> Tensor:
    """Shortens each pixel's gradient to `limit` times the mean length.

    Or ten pixels beside a lamp would outweigh the whole batch, and the U-Net's coarse levels would die of the noise.
    """
    length = gradient.square().sum(axis, True).sqrt_()
    return gradient.mul_((limit * length.mean() / (length + 1e-30)).clamp_(max=1))


class Smooth(torch.autograd.Function):
    """The whole spatial filter. It is one function so that all its steps fill one gradient of the outputs."""

    @staticmethod
    def forward(
        context: Any, batch: Batch, spacings: list[int], mean: Tensor, own: Tensor, outputs: Tensor, contrast: Tensor
    ) -> Tensor:
        halves = roomy(*outputs.shape, dtype=torch.half).copy_(outputs)
        with torch.enable_grad():
            leaves = mean[ALBEDO:].detach().requires_grad_(), outputs[:PIXEL_OUTPUTS].detach().float().requires_grad_()
            start = blend_own(leaves[0], own, leaves[1])
        guides = roomy(*mean.shape)
        guides[:ALBEDO], guides[ALBEDO:] = mean[:ALBEDO], start
        image, steps = guides[ALBEDO:], []
        for index, spacing in enumerate([*spacings, 1]):
            if last := index == len(spacings):
                with torch.enable_grad():
                    inputs = start.detach().requires_grad_(), image.requires_grad_(), leaves[1]
                    restored = restore(*inputs, own, contrast)
                context.graph = leaves, start, inputs, restored
                image = roomy(*restored.shape).copy_(restored)
            steps.append((record(guides, halves, index, spacing, last), image, image := roomy(*image.shape)))
            call("smooth", batch.record, *steps[-1])
        context.held = batch, steps, guides, halves, outputs.dtype
        return image.clone()

    @staticmethod
    def backward(context: Any, *pulls: Tensor) -> tuple[Tensor | None, ...]:
        (batch, steps, guides, halves, dtype), (leaves, start, inputs, restored) = context.held, context.graph
        pull, by_outputs = pulls[0].contiguous(), roomy(*halves.shape, zero=True)
        for step in reversed(steps):
            call("smooth_gradient", batch.record, *step, pull, by_image := roomy(*pull.shape, zero=True), by_outputs)
            pull = by_image
            if step is steps[-1]:
                by_start, pull, by_outputs[:PIXEL_OUTPUTS] = torch.autograd.grad(restored, inputs, pull)
                pull = pull.contiguous()
        by_mean = torch.zeros_like(guides)
        by_mean[ALBEDO:], by_share = torch.autograd.grad(start, leaves, by_start + pull)
        by_outputs[:PIXEL_OUTPUTS] += by_share
        return None, None, by_mean, None, temper(by_outputs, 0, batch.limit).to(dtype), None
