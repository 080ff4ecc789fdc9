"""Prepares a Blender shot for postlens, and stamps its camera into every frame, so that the tools need no options.

    blender -b shot.blend -P blender_stamp_lens.py -a -- --prepare

Set depth of field and motion blur as usual. While it renders, --prepare switches both off, and switches on the passes
and the animated seed. Without --prepare the script only stamps. Installed as an add-on, it has the same choice as
a box in the Render properties.

A script cannot add EXR attributes of its own, so the values go into the Note of the render's metadata.
"""

import math
import re
import sys
from typing import Any

import bpy
from mathutils import Matrix

bl_info = {
    "name": "postlens: prepare the shot",
    "description": "Renders sharp frames with passes, and writes the camera into them",
    "blender": (3, 4, 0),
    "category": "Render",
}

STAMP = re.compile(r" ?postlens:( \w+=\S+)*")
NOTE_BYTES = 767  # Blender cuts off the rest
PINHOLE_FSTOP = 1e6
PHASES = {"CENTER": "center", "START": "open", "END": "close"}
PASSES = ("use_pass_combined", "use_pass_z", "use_pass_vector", "use_pass_normal", "use_pass_object_index")
EXACT_CODECS = ("NONE", "ZIP", "ZIPS", "PIZ", "RLE")

# What the render at hand has changed, with the user's values.
changes: list[tuple[Any, str, Any]] = []


def change(owner: Any, name: str, value: Any) -> None:
    if getattr(owner, name) != value:
        changes.append((owner, name, getattr(owner, name)))
        setattr(owner, name, value)


def users_value(owner: Any, name: str) -> Any:
    return next((value for changed, key, value in changes if changed == owner and key == name), getattr(owner, name))


def prepares(scene: Any) -> bool:
    return bool(scene.postlens_prepare) or ("--" in sys.argv and "--prepare" in sys.argv[sys.argv.index("--") :])


def motion_settings(scene: Any) -> Any:
    """Until Blender 4.2, EEVEE had its own."""
    has_own = scene.render.engine != "CYCLES" and hasattr(scene.eevee, "use_motion_blur")
    return scene.eevee if has_own else scene.render


def shutter_phase(scene: Any) -> str:
    settings = motion_settings(scene)
    return PHASES[(settings if hasattr(settings, "motion_blur_position") else scene.cycles).motion_blur_position]


def rendered_region(render: Any) -> tuple[float, float, float, float]:
    """The left, top, width and height of what is saved, as shares of the camera's frame."""
    if not (render.use_border and render.use_crop_to_border):
        return 0, 0, 1, 1
    width, height = render.border_max_x - render.border_min_x, render.border_max_y - render.border_min_y
    return (render.border_min_x, 1 - render.border_max_y, width, height) if width * height > 0 else (0, 0, 1, 1)


def sensor_across_width(camera: Any, render: Any) -> float:
    """The millimetres of sensor that the frame's width spans, whichever side the sensor is fitted to."""
    shape = (render.resolution_x * render.pixel_aspect_x) / (render.resolution_y * render.pixel_aspect_y)
    if camera.sensor_fit == "VERTICAL":
        return float(camera.sensor_height * shape)
    if camera.sensor_fit == "AUTO" and shape < 1:
        return float(camera.sensor_width * shape)
    return float(camera.sensor_width)


def focus_distance(holder: Any) -> float:
    """Along the view axis, in Blender's units. A distance of 0 means infinity."""
    settings = holder.data.dof
    target = settings.focus_object
    if target is None:
        return float(settings.focus_distance or "inf")
    matrix = target.matrix_world
    bone = target.pose.bones.get(getattr(settings, "focus_subtarget", "")) if target.pose else None
    if bone:
        matrix = matrix @ bone.matrix
    axis = holder.matrix_world.col[2].xyz.normalized()
    return float(abs(axis.dot(matrix.translation - holder.matrix_world.translation)))


def camera_matrices(holder: Any, render: Any, depsgraph: Any) -> dict[str, str]:
    """In OpenEXR's conventions: points are rows, the camera looks along +Z, and NDC runs from 0 to 1 with Y down."""
    mirror = Matrix.Diagonal((1, 1, -1, 1))
    clip = holder.calc_matrix_camera(
        depsgraph,
        x=render.resolution_x,
        y=render.resolution_y,
        scale_x=render.pixel_aspect_x,
        scale_y=render.pixel_aspect_y,
    )
    left, top, width, height = rendered_region(render)
    to_ndc = Matrix.Diagonal((0.5 / width, -0.5 / height, 1, 1))
    to_ndc.translation = ((0.5 - left) / width, (0.5 - top) / height, 0)
    matrices = {
        "world_to_camera": mirror @ holder.matrix_world.normalized().inverted_safe(),
        "camera_to_ndc": to_ndc @ clip @ mirror,
    }
    return {name: ",".join(f"{v + 0:.8g}" for row in m.transposed() for v in row) for name, m in matrices.items()}


def lens_values(scene: Any, holder: Any) -> dict[str, float]:
    """There is no unit: Cycles' aperture ignores the unit scale."""
    dof = holder.data.dof
    is_pinhole = prepares(scene) and not users_value(holder.original.data.dof, "use_dof")
    return {
        "focal": holder.data.lens,
        "sensor": sensor_across_width(holder.data, scene.render) * rendered_region(scene.render)[2],
        "fstop": PINHOLE_FSTOP if is_pinhole else dof.aperture_fstop,
        "focus": focus_distance(holder),
        "blades": dof.aperture_blades if dof.aperture_blades >= 3 else 0,
        "rotation": math.degrees(dof.aperture_rotation),
        "squeeze": dof.aperture_ratio,
    }


def stamp_values(scene: Any, depsgraph: Any) -> dict[str, Any]:
    holder = scene.camera.evaluated_get(depsgraph) if scene.camera else None
    if holder is None or holder.type != "CAMERA":
        return {}
    motion = motion_settings(scene)
    is_instant = prepares(scene) and not users_value(motion, "use_motion_blur")
    values: dict[str, Any] = lens_values(scene, holder) if holder.data.type == "PERSP" else {}
    values["shutter"] = 0 if is_instant else motion_settings(scene.evaluated_get(depsgraph)).motion_blur_shutter
    values["shutter_phase"] = shutter_phase(scene)
    if holder.data.dof.use_dof:
        values["defocused"] = 1
    if motion.use_motion_blur and motion.motion_blur_shutter > 0:
        values["motion_blurred"] = 1
    if holder.data.type == "PERSP":
        values.update(camera_matrices(holder, scene.render, depsgraph))
    return values


def stamp(scene: Any, depsgraph: Any) -> None:
    """Replaces the last frame's stamp, and keeps the rest of the user's note."""
    render = scene.render
    values = stamp_values(scene, depsgraph).items()
    words = "".join(f" {name}={value if isinstance(value, str) else format(value, '.7g')}" for name, value in values)
    words = f" postlens:{words}" if words else ""
    note = STAMP.sub("", render.stamp_note_text) if render.use_stamp_note else ""
    kept = note.encode()[: NOTE_BYTES - len(words)].decode(errors="ignore")
    if kept != note:
        change(render, "stamp_note_text", kept)  # so that all of it comes back after the render
    render.stamp_note_text = (kept + words).strip()
    render.use_stamp_note = True


def prepare(scene: Any) -> None:
    for holder in {scene.camera, *(marker.camera for marker in scene.timeline_markers)}:
        if holder and holder.type == "CAMERA" and holder.data.type == "PERSP":  # coc knows no other kind
            change(holder.data.dof, "use_dof", False)
    change(motion_settings(scene), "use_motion_blur", False)
    for layer in scene.view_layers:
        for name in PASSES:
            change(layer, name, True)
        if scene.render.engine == "CYCLES":
            change(layer.cycles, "denoising_store_passes", True)
    if scene.render.engine == "CYCLES":
        change(scene.cycles, "use_animated_seed", True)
    image = scene.render.image_settings
    if image.file_format != "OPEN_EXR_MULTILAYER":
        # Changing the format changes these too.
        changes.extend((image, name, getattr(image, name)) for name in ("color_depth", "color_mode", "file_format"))
        if hasattr(image, "media_type"):
            change(image, "media_type", "MULTI_LAYER_IMAGE")
        image.file_format, image.color_mode, image.color_depth = "OPEN_EXR_MULTILAYER", "RGBA", "16"
    if image.exr_codec not in EXACT_CODECS:
        change(image, "exr_codec", "ZIP")


def start_render(scene: Any, *_: Any) -> None:
    if prepares(scene):
        prepare(scene)
    for layer in scene.view_layers:
        if layer.use and not layer.use_pass_z:
            print(f"postlens: warning: {layer.name} has no Z pass; switch it on, or give --prepare", file=sys.stderr)


def finish_render(*_: Any) -> None:
    while changes:
        setattr(*changes.pop())


def draw_choice(panel: Any, context: Any) -> None:
    panel.layout.prop(context.scene, "postlens_prepare")


HANDLERS = {
    "frame_change_post": stamp,
    "render_init": start_render,
    "render_complete": finish_render,
    "render_cancel": finish_render,
}


def register() -> None:
    bpy.types.Scene.postlens_prepare = bpy.props.BoolProperty(
        name="Prepare for postlens", description="Render without lens and motion blur, and with the passes"
    )
    bpy.types.RENDER_PT_context.append(draw_choice)
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))


def unregister() -> None:
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    bpy.types.RENDER_PT_context.remove(draw_choice)
    del bpy.types.Scene.postlens_prepare


if __name__ == "__main__":
    register()
