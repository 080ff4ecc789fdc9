"""train.py PRESET CLIPS CHECKPOINT STEPS [START]

Trains on the clips in a folder, taking in new ones as they appear, and goes on from CHECKPOINT if that exists.
START is a weights file to begin from.
"""

import sys
import time
from pathlib import Path
from random import Random

import clips
import torch
from export import restore
from kernels import Batch
from model import PRESETS, Convolution, Denoiser, Layer
from torch import Tensor
from torch.nn import functional as F

RATE = 3e-3
# Samples in a step, and their side. In the small ones, all of a coarse level lies near a border.
BATCHES = ((8, 64), (8, 64), (4, 96), (8, 64), (8, 64), (4, 96), (8, 64))


def display(light: Tensor) -> Tensor:
    """Close to x / (1 + x) and then the sRGB curve. It goes on below 0, so that negative results are drawn back."""
    size = light.abs()
    return ((size / (1 + size) + 0.004).sqrt() - 0.004**0.5) * light.detach().sign().add(0.5).sign()


def loss_of(result: Tensor, reference: Tensor, shown: Tensor) -> Tensor:
    """The root of each sample's own error, so that clean samples count as much as noisy ones."""
    colors = [image[:3] * shown[:, None, None] for image in (result, reference)]
    error = (display(colors[0]) - display(colors[1])).square().mean((0, 2, 3))
    error = error + 0.1 * (result[3] - reference[3]).square().mean((1, 2))
    # Pooled before the curve, the reference's own noise no longer draws the result toward black.
    for size, weight in ((8, 1.5), (8, 4)):
        colors = [F.avg_pool2d(color, size, ceil_mode=True) for color in colors]
        error = error + weight * (display(colors[0]) - display(colors[1])).square().mean((0, 2, 3))
    return (error + 3e-6).sqrt().mean()


def main(name: str, folder: str, checkpoint: str, steps: str, start: str = "") -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    preset = PRESETS[name]
    network, first = Denoiser(preset), 0
    layers = [layer for layer in network.modules() if isinstance(layer, Layer)]
    matrices = [p for p in network.parameters() if p.dim() == 2]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=0, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([p for p in network.parameters() if p.dim() == 1], weight_decay=0, fused=True),
    )
    if Path(checkpoint).exists():
        saved = torch.load(checkpoint)
        first = saved["step"]
        for holder, state in zip((network, *optimisers), saved["states"], strict=True):
            holder.load_state_dict(state)
    elif start:
        restore(network, start)

    known: set[Path] = set()
    pool: list[clips.Clip] = []
    losses, began = [], time.process_time()
    for step in range(first, int(steps)):
        if step % 1000 == 0 or not known:
            fresh = [path for path in clips.finished(Path(folder)) if path not in known]
            known.update(fresh)
            least, most = preset.aliasing
            pool += [clip for clip in map(clips.load, fresh) if least <= clip.aliasing <= most]
            shares = {side: [clip.share(side) for clip in pool] for _, side in BATCHES}
        random, (count, side) = Random(step), BATCHES[step % len(BATCHES)]
        taken = [clips.sample(clip, preset, side, random) for clip in random.choices(pool, shares[side], k=count)]
        samples, references, shown = zip(*taken, strict=True)
        progress = step / int(steps)
        for layer in layers:
            if isinstance(layer, Convolution):
                layer.watched = step % 16 == 1
        # Rare, large errors count in full only late, when the steps are small.
        batch = Batch(list(samples), preset.distances(), limit=12 * 5 ** (progress**2))
        result = network(batch, hold_frames=step % 2 > 0)  # the frames' network is small, but its gradient is costly
        loss = loss_of(result, torch.stack(references, 1), torch.tensor(shown))
        network.zero_grad()
        loss.backward()
        if torch.nn.utils.clip_grad_norm_(network.parameters(), 0.01).isfinite():
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 100, 1, 1.2 * (1 - progress))
                optimiser.step()
            for layer in layers:
                layer.normalise()
            losses.append(loss.item())
        if step % 16 == 1 and progress < 0.8:
            network.revive()
        if (step + 1) % 500 == 0 or step + 1 == int(steps):
            seconds, mean = time.process_time() - began, sum(losses) / len(losses)
            print(f"step {step + 1}, {len(pool)} clips, {seconds:.0f} s, loss {mean:.5f} of {len(losses)}", flush=True)
            states = [holder.state_dict() for holder in (network, *optimisers)]
            torch.save({"step": step + 1, "preset": vars(preset), "states": states}, checkpoint + ".new")
            Path(checkpoint + ".new").replace(checkpoint)
            losses = []


if __name__ == "__main__":
    main(*sys.argv[1:])
