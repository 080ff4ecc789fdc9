"""Saves shot.exr as viewer.png, through the colour management that docs/tonemap.md takes as its example."""

import os

import bpy

scene = bpy.context.scene
scene.view_settings.view_transform = "Filmic"
scene.view_settings.look = "Medium High Contrast"
scene.view_settings.exposure = 0.5
scene.render.dither_intensity = 0
bpy.data.images.load(os.path.abspath("shot.exr")).save_render(os.path.abspath("viewer.png"))
