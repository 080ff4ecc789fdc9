"""blender -b -t 1 -P cycles_clips.py -- FOLDER FIRST LAST [validation]

Renders the clips with the seeds FIRST to LAST: eleven noisy frames, and a reference for the middle one. A clip
that is there already is kept. Validation clips are larger, and have two references, whose noise cancels in a score.
"""

import json
import shutil
import sys
from pathlib import Path
from random import Random

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))
from cycles_scenes import MIDDLE, build  # noqa: E402

THEMES = ("hair", "glass", "plants", "night", "room", "hair", "glass", "plain", "night", "plants", "room")
SAMPLES = (1, 1, 1, 2, 4, 4, 8, 8, 8, 12, 16, 16, 16, 16, 16, 24, 32, 32, 64)
REACH = 5
HARD_SEEDS = range(3000, 4000)  # plants under lens and motion blur, and nights with one seed
WALL_SEEDS = range(2000, 3000)  # sharp, at one sample, before a patterned wall


def render(path: Path, frame: int, samples: int, seed: int) -> None:
    scene = bpy.context.scene
    scene.frame_set(frame)
    scene.cycles.samples, scene.cycles.seed, scene.render.filepath = samples, seed, str(path)
    bpy.ops.render.render(write_still=True)


def set_up(random: Random, size: tuple[int, int], motion_blur: bool) -> None:
    scene, layer = bpy.context.scene, bpy.context.view_layer
    output, cycles = scene.render, scene.cycles
    output.engine, output.use_persistent_data, output.use_motion_blur = "CYCLES", True, motion_blur
    output.resolution_x, output.resolution_y = size
    output.film_transparent = random.random() < 0.08
    output.image_settings.file_format, output.image_settings.color_depth = "OPEN_EXR_MULTILAYER", "16"
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.max_bounces, cycles.diffuse_bounces = 8, random.choice([2, 3])
    cycles.sample_clamp_indirect = random.choice([10, 10, 10, 3, 0])
    if random.random() < 0.1:
        cycles.pixel_filter_type = "BOX"
    layer.use_pass_z = layer.use_pass_vector = layer.use_pass_object_index = True
    layer.cycles.denoising_store_passes = True


def clip(folder: Path, seed: int, validation: bool) -> None:
    random, theme = Random(seed), THEMES[seed % len(THEMES)]
    size = (192, 128) if validation else (128, 96)
    motion_blur = random.random() < (0.55 if theme == "plants" else 0.15)
    lens_blur = random.random() < (0.7 if motion_blur else 0.1)
    samples = 1 if theme == "room" and random.random() < 0.6 else random.choice(SAMPLES)
    one_seed = random.random() < (0.5 if theme == "night" else 0.3)
    if seed in WALL_SEEDS:
        theme, motion_blur, lens_blur, samples, one_seed = "wall", False, False, 1, False
    if seed in HARD_SEEDS:
        motion_blur = lens_blur = seed % 3 > 0
        theme, samples, one_seed = "plants" if lens_blur else "night", random.choice((8, 16, 16, 32)), not lens_blur
    takes = {folder: (samples, one_seed)}
    if samples > 1 and not (motion_blur or lens_blur):  # with the reference paid for, this costs next to nothing
        takes[folder.with_name(folder.name.replace("cycles", "aliased"))] = (1, False)
    takes = {take: how for take, how in takes.items() if not (take / "clip.json").exists()}
    if not takes:
        return
    bpy.ops.wm.read_factory_settings(use_empty=True)
    set_up(random, size, motion_blur)
    build(random, theme, size[0], lens_blur)
    for take, (count, repeated) in takes.items():
        for frame in range(MIDDLE - REACH, MIDDLE + REACH + 1):
            render(take / f"noisy.{frame:04d}.exr", frame, count, seed * 100 + (0 if repeated else frame))
        for half in range(1 + validation):
            name = f"reference{half}.exr"
            if take == folder:
                render(take / name, MIDDLE, 128 if samples < 12 else 192, seed * 100 + 50 + half)
            else:
                shutil.copy(folder / name, take)
        facts = {"theme": theme, "samples": count, "one_seed": repeated, "motion_blur": motion_blur}
        (take / "clip.json").write_text(json.dumps(facts))


def main(root: str, first: str, last: str, kind: str = "training") -> None:
    for seed in range(int(first), int(last) + 1):
        clip(Path(root).resolve() / f"cycles-{seed:05d}", seed, kind == "validation")


main(*sys.argv[sys.argv.index("--") + 1 :])
