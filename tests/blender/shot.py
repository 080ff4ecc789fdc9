"""Sets up a small lamp that flies past a panning camera, out of focus, as a user would: with both blurs on."""

import os

import bpy

scene = bpy.context.scene
render, camera = scene.render, scene.camera.data
bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"

lamp = bpy.data.objects["Cube"]
lamp.scale = (0.08, 0.08, 0.01)
surface = lamp.active_material.node_tree
glow = surface.nodes.new("ShaderNodeEmission")
glow.inputs["Strength"].default_value = 8
surface.links.new(glow.outputs[0], surface.nodes["Material Output"].inputs[0])
sky = scene.world.node_tree
sky.links.new(sky.nodes.new("ShaderNodeTexChecker").outputs[0], sky.nodes["Background"].inputs[0])

scene.camera.location = (0, 0, 3)
for frame in range(5):
    lamp.location, scene.camera.rotation_euler = (0.5 * frame - 1.1, 0.1 * frame, 0), (0, -0.05 * (frame - 2), 0)
    lamp.keyframe_insert("location", frame=frame)
    scene.camera.keyframe_insert("rotation_euler", frame=frame)

render.engine, scene.frame_end = "CYCLES", 3
render.resolution_x, render.resolution_y, render.filepath = 96, 64, os.path.abspath(os.environ.get("OUT", "shot.#"))
scene.cycles.samples, scene.cycles.use_denoising = int(os.environ.get("SAMPLES", "16")), False
camera.lens, camera.shift_x = 35, 0.05
camera.dof.use_dof, camera.dof.focus_distance, camera.dof.aperture_fstop = True, 100, 0.06
camera.dof.aperture_blades, camera.dof.aperture_rotation, camera.dof.aperture_ratio = 3, 0.3, 1.5
render.use_motion_blur, render.motion_blur_shutter = True, 0.8
(render if hasattr(render, "motion_blur_position") else scene.cycles).motion_blur_position = "START"
if "OUT" in os.environ:  # the reference, which the script must leave as it is
    render.image_settings.file_format = "OPEN_EXR"

before = (render.image_settings.file_format, render.image_settings.color_depth)
bpy.ops.render.render(animation=True)
assert camera.dof.use_dof and render.use_motion_blur and not scene.view_layers[0].use_pass_vector
assert (render.image_settings.file_format, render.image_settings.color_depth) == before
