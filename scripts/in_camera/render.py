"""blender -b -P render.py -- FOLDER NAME WIDTH HEIGHT SAMPLES SEED FRAME... [--prepare]

Renders FOLDER/NAME.FRAME.exr, and then writes the processor seconds that it took to NAME.FRAME.seconds.
A first render at one sample is not timed: it loads the scene, which a shot pays for once.
"""

import sys
import time
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[1]))
import blender_stamp_lens  # noqa: E402

from in_camera.scene import build  # noqa: E402


def main(folder: str, name: str, *words: str) -> None:
    width, height, samples, seed, *frames = (int(word) for word in words if word != "--prepare")
    blend = Path(folder) / "shot.blend"
    if not blend.exists():
        build()
        bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    scene = bpy.context.scene
    output = scene.render
    output.resolution_x, output.resolution_y, output.use_persistent_data = width, height, True
    output.image_settings.file_format, output.image_settings.color_depth = "OPEN_EXR_MULTILAYER", "16"
    bpy.context.view_layer.cycles.denoising_store_passes = True
    blender_stamp_lens.register()

    scene.cycles.samples, scene.cycles.seed = 1, seed
    scene.frame_set(frames[0] - 1)
    bpy.ops.render.render()
    scene.cycles.samples = samples
    for frame in frames:
        start = time.process_time()
        scene.frame_set(frame)
        output.filepath = f"{folder}/{name}.{frame}.exr"
        bpy.ops.render.render(write_still=True)
        Path(output.filepath).with_suffix(".seconds").write_text(f"{time.process_time() - start:.3f}\n")


main(*sys.argv[sys.argv.index("--") + 1 :])
