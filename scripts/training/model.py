"""svgf's two networks. tools/svgf/learned runs the same, and a test holds the two together."""

from dataclasses import dataclass

import torch
from kernels import COMPARISONS, DESCRIPTIONS, TRUSTS, Average, Batch, Smooth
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

    def distances(self) -> list[int]:
        return [*range(1, self.past + 1), *range(1, self.future + 1)]


PRESETS = {
    "best": Preset(5, 5, (24, 32, 48, 64), 2, 32, (1, 2, 5, 12)),
    "fast": Preset(4, 0, (16, 16, 32, 48), 3, 16, (1, 3, 8)),
}


class Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int, side: int, gain: float = 1) -> None:
        super().__init__()
        self.inputs, self.outputs, self.side = inputs, outputs, side
        # A matrix, since the optimiser wants one.
        self.weight = nn.Parameter(torch.randn(outputs, side * side * inputs) * gain / (side * side * inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, planes: Tensor) -> Tensor:
        kernel = self.weight.view(self.outputs, self.side, self.side, self.inputs).permute(0, 3, 1, 2)
        return F.conv2d(planes, kernel, self.bias, padding=self.side // 2)

    def mix(self, values: Tensor) -> Tensor:
        """Of [batch, input, place]."""
        return torch.baddbmm(self.bias[:, None], self.weight.expand(len(values), -1, -1), values)


class Denoiser(nn.Module):
    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.preset, widths = preset, preset.widths
        # In the order of the weights file.
        self.first, self.own, self.common = (Layer(COMPARISONS, COMPARISONS, 1) for _ in range(3))
        self.trust = Layer(COMPARISONS, TRUSTS, 1, 0.1)
        self.down = nn.ModuleList(Layer(*pair, 3) for pair in zip((DESCRIPTIONS, *widths), widths, strict=False))
        self.again = nn.ModuleList(Layer(width, width, 3) for width in widths[preset.doubled_from :])
        self.up = nn.ModuleList(Layer(*pair, 3) for pair in zip(widths[:0:-1], widths[-2::-1], strict=True))
        self.last = Layer(widths[0], preset.last_width, 3)
        self.head = Layer(preset.last_width, 8 * (len(preset.spacings) + 2), 1, 0.1)
        # Training starts from a mild cross-bilateral filter.
        self.trust.bias.data[:] = torch.tensor([-0.5, -4, -1, -1])
        passes = self.head.bias.data[8:].view(-1, 8)
        passes[:-1, :4] = -0.7 * torch.tensor(preset.spacings).log2()[:, None]
        passes[:, 4] = -3
        passes[:-1, :4] += 0.3

    def weigh_frames(self, batch: Batch) -> Tensor:
        frames = batch.seen.shape[:2]
        hidden = self.first.mix(batch.comparisons.flatten(0, 1)).relu_()
        usual = (hidden.unflatten(0, frames) * (batch.seen / (batch.seen.sum(1, True) + 1e-3))).sum(1)
        hidden = self.own.mix(hidden).unflatten(0, frames) + self.common.mix(usual)[:, None]
        return self.trust.mix(hidden.relu_().flatten(0, 1))

    def u_net(self, planes: Tensor) -> Tensor:
        skips = []
        for index, layer in enumerate(self.down):
            planes = layer(F.avg_pool2d(planes, 2) if index else planes).relu_()
            if index >= self.preset.doubled_from:
                planes = self.again[index - self.preset.doubled_from](planes).relu_()
            skips.append(planes)
        for layer, skip in zip(self.up, skips[-2::-1], strict=True):
            planes = (F.interpolate(layer(planes), scale_factor=2.0) + skip).relu_()
        rows = self.last(planes).relu_().permute(0, 2, 3, 1).flatten(0, 2)
        return torch.addmm(self.head.bias[:, None], self.head.weight, rows.T)

    def forward(self, batch: Batch, hold_frames: bool = False) -> Tensor:
        """Exposed RGBA. Training runs the U-Net in bfloat16."""
        with torch.set_grad_enabled(torch.is_grad_enabled() and not hold_frames):
            mean, own, descriptions, contrast = Average.apply(batch, self.weigh_frames(batch))
        kind = torch.bfloat16 if self.training else torch.float32
        with torch.autocast("cpu", torch.bfloat16, self.training):
            outputs = self.u_net(descriptions.transpose(0, 1).to(kind, memory_format=torch.channels_last))
        outputs = outputs.view(-1, *batch.shape)
        result: Tensor = Smooth.apply(batch, self.preset.spacings, mean, own, outputs, contrast)
        return result
