"""svgf's two networks. tools/svgf/learned runs the same, and a test holds the two together."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from kernels import COMPARISONS, DESCRIPTIONS, FIRST_PASS, PASS_OUTPUTS, TRUSTS, Average, Batch, Smooth
from torch import Tensor, nn
from torch.nn import functional as F


@dataclass(frozen=True)
class Preset:
    past: int
    future: int
    widths: tuple[int, ...]  # of the U-Net's levels
    doubled_from: int  # the first level with two layers on the way down
    last_width: int
    spacings: tuple[int, ...]  # of the a-trous passes, but for the last, which is 1
    aliasing: tuple[float, float] = (0, 1)  # of the clips that it learns from

    def distances(self) -> list[int]:
        return [*range(1, self.past + 1), *range(1, self.future + 1)]


PRESETS = {
    "best": Preset(5, 5, (32, 48, 64, 80), 1, 32, (1, 2, 5, 12), (0, 0.75)),
    "best_aliased": Preset(5, 5, (32, 48, 64, 80), 1, 32, (1, 2, 5, 12), (0.25, 1)),  # for one or two samples
    "fast": Preset(4, 0, (16, 32, 48, 64), 2, 16, (1, 3, 8)),
}


TRUST_WIDTH = 16
DIRECTION_SIZE = 0.18  # the root mean square of each row; a step of the optimiser turns smaller ones farther
LARGEST_WEIGHT, LARGEST_INPUT = 64, 255  # as bytes; two of their products fit 16 bits


class Layer(nn.Module):
    """Each output's weights are a direction and a gain.

    The optimiser's steps would lengthen plain weights until the U-Net's long way round drowned its short ones, and the
    network's cure for that is to shut the coarse levels off for good.
    """

    def __init__(self, inputs: int, outputs: int, side: int, gain: float = 1) -> None:
        super().__init__()
        self.inputs, self.outputs, self.side = inputs, outputs, side
        # A matrix, since the optimiser wants one.
        self.direction = nn.Parameter(torch.empty(outputs, side * side * inputs))
        self.log_gain, self.bias = (nn.Parameter(torch.zeros(outputs)) for _ in range(2))
        self.assign(torch.randn_like(self.direction) * gain / (side * side * inputs) ** 0.5)

    @property
    def weight(self) -> Tensor:
        return self.direction * (self.log_gain / 2).exp()[:, None]

    def normalise(self) -> Tensor:
        """Returns what each row was divided by."""
        sizes = self.direction.data.square().mean(1).sqrt() / DIRECTION_SIZE
        self.direction.data /= sizes[:, None]
        return sizes

    def assign(self, weight: Tensor) -> None:
        self.direction.data = weight + 1e-6
        self.log_gain.data = 2 * self.normalise().log()

    def mix(self, values: Tensor) -> Tensor:
        """Of [batch, input, place]."""
        return torch.baddbmm(self.bias[:, None], self.weight.expand(len(values), -1, -1), values)


class Convolution(Layer):
    """It is trained in floating point, and run on bytes."""

    step: Tensor  # what 1 in an input's byte stands for
    activity: Tensor  # how often each output is positive

    def __init__(self, inputs: int, outputs: int, side: int, gain: float = 1, signed: bool = False) -> None:
        super().__init__(inputs, outputs, side, gain)
        self.zero, self.watched = 128 * signed, False
        self.register_buffer("step", torch.tensor(1 / 32))
        self.register_buffer("activity", torch.full([outputs], 0.5))

    def bytes(self) -> tuple[Tensor, Tensor]:
        """The weights, and what 1 stands for in each output's."""
        steps = (self.weight.detach().abs().amax(1) / LARGEST_WEIGHT).clamp(min=1e-4).half().float()
        return (self.weight.detach() / steps[:, None]).round().clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT), steps

    def watch(self, planes: Tensor) -> None:
        if not self.zero:
            largest = planes.permute(0, 2, 3, 1).reshape(64, -1).amax(1).float().quantile(0.75)
            self.step.lerp_(largest / LARGEST_INPUT, 0.05)

    def rectify(self, result: Tensor) -> Tensor:
        if self.watched:
            self.activity.lerp_((result > 0).float().mean((0, 2, 3)), 0.3)
        return result.relu_()

    def forward(self, planes: Tensor) -> Tensor:
        weight = self.weight
        if not self.training:
            whole, steps = self.bytes()
            weight = whole * steps[:, None] * self.step
            planes = (planes / self.step + 0.5).floor().clamp(-self.zero, LARGEST_INPUT - self.zero)
        kernel = weight.view(self.outputs, self.side, self.side, self.inputs).permute(0, 3, 1, 2)
        result = F.conv2d(planes, kernel, self.bias, padding=self.side // 2)
        if self.watched:
            self.watch(planes.detach())
        return result if self.training else result.half().float()


class Denoiser(nn.Module):
    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.preset, widths = preset, preset.widths
        # In the order of the weights file.
        self.first = Layer(COMPARISONS, TRUST_WIDTH, 1)
        self.own, self.common = (Layer(TRUST_WIDTH, TRUST_WIDTH, 1) for _ in range(2))
        self.trust = Layer(TRUST_WIDTH, TRUSTS, 1, 0.1)
        self.down = nn.ModuleList([Convolution(DESCRIPTIONS, widths[0], 3, signed=True)])
        self.down.extend(Convolution(*pair, 3) for pair in pairwise(widths))
        self.again = nn.ModuleList(Convolution(width, width, 3) for width in widths[preset.doubled_from :])
        self.up = nn.ModuleList(Convolution(*pair, 3) for pair in pairwise(widths[::-1]))
        self.last = Convolution(widths[0], preset.last_width, 3)
        self.head = Convolution(preset.last_width, FIRST_PASS + PASS_OUTPUTS * (len(preset.spacings) + 1), 1, 0.1)
        # Training starts from a mild cross-bilateral filter.
        self.trust.bias.data[:] = torch.tensor([-0.5, -4, -1, -1, -1])
        passes = self.head.bias.data[FIRST_PASS:].view(-1, PASS_OUTPUTS)
        passes[:-1, :4] = 0.3 - 0.7 * torch.tensor(preset.spacings).log2()[:, None]
        passes[:, 4] = -3

    def revive(self) -> None:
        """Raises the bias of units that have gone quiet, since no gradient reaches those."""
        for layer in (*self.down, *self.again, *self.up, self.last):
            layer.bias.data += (layer.activity < 0.03) * layer.step

    def weigh_frames(self, batch: Batch) -> Tensor:
        frames = batch.seen.shape[:2]
        hidden = self.first.mix(batch.comparisons.flatten(0, 1)).relu_()
        usual = (hidden.unflatten(0, frames) * (batch.seen / (batch.seen.sum(1, True) + 1e-3))).sum(1)
        hidden = self.own.mix(hidden).unflatten(0, frames) + self.common.mix(usual)[:, None]
        return self.trust.mix(hidden.relu_().flatten(0, 1))

    def u_net(self, planes: Tensor) -> Tensor:
        skips = []
        for index, layer in enumerate(self.down):
            planes = layer.rectify(layer(F.avg_pool2d(planes, 2) if index else planes))
            if index >= self.preset.doubled_from:
                layer = self.again[index - self.preset.doubled_from]
                planes = layer.rectify(layer(planes))
            skips.append(planes)
        for layer, skip in zip(self.up, skips[-2::-1], strict=True):
            planes = layer.rectify(F.interpolate(layer(planes), scale_factor=2.0) + skip)
        planes = self.last.rectify(self.last(planes))
        if self.head.watched or not self.training:
            return torch.as_tensor(self.head(planes)).transpose(0, 1).flatten(1)
        return torch.addmm(self.head.bias[:, None], self.head.weight, planes.permute(0, 2, 3, 1).flatten(0, 2).T)

    def forward(self, batch: Batch, hold_frames: bool = False) -> Tensor:
        """Exposed RGBA. Training runs the U-Net in bfloat16."""
        with torch.set_grad_enabled(torch.is_grad_enabled() and not hold_frames):
            mean, own, descriptions, contrast = Average.apply(batch, self.weigh_frames(batch))
        kind = torch.bfloat16 if self.training else torch.float32
        planes = descriptions.permute(1, 2, 3, 0).contiguous().view(torch.uint8).permute(0, 3, 1, 2)
        with torch.autocast("cpu", torch.bfloat16, self.training):
            outputs = self.u_net(planes.to(kind).sub_(128).div_(32))
        outputs = outputs.view(-1, *batch.shape)
        result: Tensor = Smooth.apply(batch, self.preset.spacings, mean, own, outputs, contrast)
        return result
