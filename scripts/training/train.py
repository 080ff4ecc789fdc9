"""train.py PRESET CLIPS CHECKPOINT STEPS [START]

Trains on the clips in a folder, taking in new ones as they appear, and goes on from CHECKPOINT if that exists.
START is another run's checkpoint, to take the first weights from.
"""

import sys
import time
from pathlib import Path
from random import Random

import clips
import torch
from kernels import Batch
from model import PRESETS, Denoiser
from torch import Tensor
from torch.nn import functional as F

SAMPLES, SIDE, RATE = 8, 64, 2.5e-3
SHARES = {"cycles": 1, "aliased": 0.35, "lenstrace": 1.5, "drawn": 0.2}  # how often a clip of each kind is taken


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
        colors = [F.avg_pool2d(color, size) for color in colors]
        error = error + weight * (display(colors[0]) - display(colors[1])).square().mean((0, 2, 3))
    return (error + 3e-6).sqrt().mean()


def main(name: str, folder: str, checkpoint: str, steps: str, start: str = "") -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    preset = PRESETS[name]
    network, first = Denoiser(preset), 0
    matrices = [p for p in network.parameters() if p.dim() == 2]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([p for p in network.parameters() if p.dim() == 1], weight_decay=0, fused=True),
    )
    if Path(checkpoint).exists():
        saved = torch.load(checkpoint)
        first = saved["step"]
        for holder, state in zip((network, *optimisers), saved["states"], strict=True):
            holder.load_state_dict(state)
    elif start:
        network.load_state_dict(torch.load(start)["states"][0])

    loaded: dict[Path, clips.Clip] = {}
    losses, began = [], time.process_time()
    for step in range(first, int(steps)):
        if step % 1000 == 0 or not loaded:
            loaded |= {path: clips.load(path) for path in clips.finished(Path(folder)) if path not in loaded}
            pool = list(loaded.values())
            shares = [SHARES[clip.name.split("-")[0]] * (1 + clip.one_seed / 2) for clip in pool]
        random = Random(step)
        taken = [clips.sample(clip, preset, SIDE, random) for clip in random.choices(pool, shares, k=SAMPLES)]
        samples, references, shown = zip(*taken, strict=True)
        # The frames' network is small, but its gradient is costly.
        result = network(Batch(list(samples), preset.distances()), hold_frames=step % 2 > 0)
        loss = loss_of(result, torch.stack(references, 1), torch.tensor(shown))
        network.zero_grad()
        loss.backward()
        if torch.nn.utils.clip_grad_norm_(network.parameters(), 0.01).isfinite():
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 100, 1, 1.5 * (1 - step / int(steps)))
                optimiser.step()
            losses.append(loss.item())
        if (step + 1) % 500 == 0 or step + 1 == int(steps):
            seconds, mean = time.process_time() - began, sum(losses) / len(losses)
            print(f"step {step + 1}, {len(pool)} clips, {seconds:.0f} s, loss {mean:.5f} of {len(losses)}", flush=True)
            states = [holder.state_dict() for holder in (network, *optimisers)]
            torch.save({"step": step + 1, "preset": vars(preset), "states": states}, checkpoint + ".new")
            Path(checkpoint + ".new").replace(checkpoint)
            losses = []


if __name__ == "__main__":
    main(*sys.argv[1:])
