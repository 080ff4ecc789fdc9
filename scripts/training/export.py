"""export.py CHECKPOINT WEIGHTS: writes the file that tools/svgf/learned/weights.c reads."""

import io
import struct
import sys
from pathlib import Path

import torch
from model import Convolution, Denoiser, Layer, Preset
from torch import Tensor
from torch.nn import functional as F


def load(checkpoint: str) -> Denoiser:
    """With its weights rounded to halves, as they are stored."""
    saved = torch.load(checkpoint)
    network = Denoiser(Preset(**saved["preset"]))
    network.load_state_dict(saved["states"][0])
    return network.half().float().eval()


def words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}H", *numbers)


def halves(*tensors: Tensor) -> bytes:
    return b"".join(values.detach().half().numpy().tobytes() for values in tensors)


def restore(network: Denoiser, weights: str) -> None:
    """Reads what `main` wrote, so that training can go on from the weights that are built in."""
    file = io.BytesIO(Path(weights).read_bytes())

    def take(kind: torch.dtype, *shape: int) -> Tensor:
        data = bytearray(file.read(kind.itemsize * torch.Size(shape).numel()))
        return torch.frombuffer(data, dtype=kind).view(shape).float()

    take(torch.int16, 3 + len(network.preset.spacings))
    for layer in network.modules():
        if isinstance(layer, Convolution):
            stored = int(take(torch.int16, 4)[1])
            layer.step.copy_(take(torch.half, 1)[0])
            steps, biases = take(torch.half, 2, stored)[:, : layer.outputs]
            whole = take(torch.int8, stored, layer.weight.shape[1])[: layer.outputs]
            layer.assign(whole * steps[:, None])
            layer.bias.data = biases.clone()
        elif isinstance(layer, Layer):
            take(torch.int16, 2)
            layer.assign(take(torch.half, layer.outputs, layer.inputs))
            layer.bias.data = take(torch.half, layer.outputs)
    if file.read(1):
        sys.exit(f"{weights} holds another network")


def main(checkpoint: str, weights: str) -> None:
    network = load(checkpoint)
    preset = network.preset
    data = words(len(preset.widths), preset.doubled_from, len(preset.spacings), *preset.spacings)
    for layer in network.modules():
        if isinstance(layer, Convolution):
            spare, (whole, steps) = -layer.outputs % 8, layer.bytes()
            data += words(layer.inputs, layer.outputs + spare, layer.side, layer.zero)
            data += halves(layer.step, F.pad(steps, (0, spare)), F.pad(layer.bias, (0, spare)))
            data += F.pad(whole, (0, 0, 0, spare)).char().numpy().tobytes()
        elif isinstance(layer, Layer):
            data += words(layer.inputs, layer.outputs) + halves(layer.weight, layer.bias)
    Path(weights).write_bytes(data)


if __name__ == "__main__":
    main(*sys.argv[1:])
