"""The shot: a wooden train passes through a toy town on a floor, and the camera pans after it. Lengths are metres."""

import math
from pathlib import Path
from random import Random
from typing import Any

import bpy
from mathutils import Vector

FRAMES = range(1, 25)
TRACK_RADIUS = 0.5
TRACK_CENTRE = Vector((0, TRACK_RADIUS, 0))
SPEED = 0.35 / 24  # a frame
WHEEL_RADIUS = 0.012
RED, BLUE, GREEN, YELLOW = (0.62, 0.03, 0.02), (0.02, 0.13, 0.5), (0.04, 0.27, 0.06), (0.85, 0.5, 0.03)
CREAM, BLACK = (0.8, 0.72, 0.58), (0.015, 0.015, 0.018)
AXLE = (math.pi / 2, 0, 0)

Triple = tuple[float, float, float]


def paint(color: Triple, roughness: float = 0.35, metallic: float = 0, glow: float = 0) -> Any:
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = inputs["Emission"].default_value = (*color, 1)
    inputs["Roughness"].default_value, inputs["Metallic"].default_value = roughness, metallic
    inputs["Emission Strength"].default_value = glow
    return material


def wood(light: Triple, dark: Triple, roughness: float, plank_width: float) -> Any:
    material = paint(light, roughness)
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    place, stretch, grain, planks, mix = (
        nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "Mapping", "TexNoise", "TexBrick", "MixRGB")
    )
    stretch.inputs["Scale"].default_value = (2, 40, 40)
    grain.inputs["Detail"].default_value = 1
    for name, value in {"Scale": 1, "Mortar Size": 0.0008, "Brick Width": 0.7, "Row Height": plank_width}.items():
        planks.inputs[name].default_value = value
    planks.inputs["Color1"].default_value, planks.inputs["Color2"].default_value = (*light, 1), (*dark, 1)
    mix.blend_type, mix.inputs["Fac"].default_value = "OVERLAY", 0.6
    link(place.outputs["Object"], stretch.inputs["Vector"])
    link(place.outputs["Object"], planks.inputs["Vector"])
    link(stretch.outputs["Vector"], grain.inputs["Vector"])
    link(planks.outputs["Color"], mix.inputs["Color1"])
    link(grain.outputs["Fac"], mix.inputs["Color2"])
    link(mix.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    return material


def add(shape: str, place: Any, size: Triple, material: Any, parent: Any = None, turn: Triple = (0, 0, 0)) -> Any:
    """One of Blender's primitives, with rounded edges."""
    getattr(bpy.ops.mesh, f"primitive_{shape}_add")()
    thing = bpy.context.object
    for vertex in thing.data.vertices:
        vertex.co *= Vector(size) / 2
    thing.location, thing.rotation_euler, thing.parent = place, turn, parent
    thing.pass_index = len(bpy.data.objects)
    thing.data.materials.append(material)
    thing.data.polygons.foreach_set("use_smooth", [True] * len(thing.data.polygons))
    thing.data.use_auto_smooth = True
    bevel = thing.modifiers.new("bevel", "BEVEL")
    bevel.width, bevel.segments, bevel.harden_normals = 0.0012, 2, True
    return thing


def on_track(distance: float, outward: float = 0, height: float = 0) -> tuple[Any, Triple]:
    """The place and heading at a distance along the circular track."""
    angle, radius = distance / TRACK_RADIUS, TRACK_RADIUS + outward
    return TRACK_CENTRE + Vector((radius * math.sin(angle), -radius * math.cos(angle), height)), (0, 0, angle)


def travelled(frame: int) -> float:
    return 0.05 + SPEED * (frame - 10)


def track(beech: Any) -> None:
    for step in range(-28, 20):
        for outward, size, height in ((0, (0.012, 0.058, 0.004), 0.002), (0.02, (0.033, 0.007, 0.005), 0.0065)):
            for side in {outward, -outward}:
                place, heading = on_track(step * 0.03, side, height)
                add("cube", place, size, beech, turn=heading)


def carriage(behind: float, color: Triple) -> Any:
    """A chassis on four spoked wheels, which follows the engine's path."""
    chassis = add("cube", (0, 0, 0), (0.085, 0.032, 0.01), paint(color))
    wheels, tyre, spoke = [], paint(BLACK), paint(CREAM)
    for x in (-0.025, 0.025):
        for y in (-0.02, 0.02):
            wheels.append(add("cylinder", (x, y, -0.004), (2 * WHEEL_RADIUS,) * 2 + (0.006,), tyre, chassis, AXLE))
            for size in ((0.019, 0.003, 0.007), (0.003, 0.019, 0.0072)):
                add("cube", (0, 0, 0), size, spoke, wheels[-1])
    for frame in FRAMES:
        chassis.location, chassis.rotation_euler = on_track(travelled(frame) - behind, height=0.025)
        chassis.keyframe_insert("location", frame=frame)
        chassis.keyframe_insert("rotation_euler", frame=frame)
        for wheel in wheels:
            wheel.rotation_euler.y = travelled(frame) / WHEEL_RADIUS
            wheel.keyframe_insert("rotation_euler", frame=frame)
    return chassis


def train(random: Random, beech: Any) -> Any:
    engine, brass, red = carriage(0, BLACK), paint((0.9, 0.62, 0.25), 0.25, 1), paint(RED, 0.25)
    along = (0, math.pi / 2, 0)
    add("cylinder", (0.014, 0, 0.02), (0.03, 0.03, 0.054), red, engine, along)
    for x in (0.004, 0.034):
        add("cylinder", (x, 0, 0.02), (0.032, 0.032, 0.004), brass, engine, along)
    add("cylinder", (0.027, 0, 0.044), (0.011, 0.011, 0.022), paint(BLACK), engine)
    add("cylinder", (0.027, 0, 0.056), (0.016, 0.016, 0.005), brass, engine)
    add("uv_sphere", (0.006, 0, 0.036), (0.014,) * 3, brass, engine)
    add("uv_sphere", (0.042, 0, 0.02), (0.01,) * 3, paint((1, 0.8, 0.45), glow=4), engine)
    add("cube", (-0.027, 0, 0.027), (0.03, 0.032, 0.044), paint(BLUE), engine)
    add("cube", (-0.027, 0, 0.036), (0.017, 0.033, 0.015), paint(CREAM), engine)
    add("cube", (-0.027, 0, 0.052), (0.038, 0.038, 0.006), red, engine)
    for index, color in enumerate((GREEN, YELLOW, BLUE), 1):
        wagon = carriage(index * 0.095, color)
        for x in (-0.027, 0, 0.027):
            load = random.choice([beech, paint(random.choice([RED, YELLOW, BLUE, CREAM]))])
            add(random.choice(["cube", "cylinder", "uv_sphere"]), (x, 0, 0.017), (0.024,) * 3, load, wagon)
    return engine


def tree(place: Any, height: float, leaves: Any, beech: Any) -> None:
    trunk = add("cylinder", (*place[:2], height * 0.12), (height * 0.1, height * 0.1, height * 0.24), beech)
    for tier in range(3):
        width = height * (0.5 - 0.11 * tier)
        add("cone", (0, 0, height * (0.28 + 0.2 * tier)), (width, width, height * 0.4), leaves, trunk)


def town(random: Random, beech: Any) -> None:
    leaves, window = paint(GREEN, 0.5), paint(BLACK)
    for index in range(13):
        x, y = -0.55 + index * 0.085, random.uniform(0.2, 0.75)
        height = random.uniform(0.05, 0.09)
        if index % 2:
            tree((x, y), height * 1.7, leaves, beech)
            continue
        walls, roof = paint(random.choice([CREAM, CREAM, YELLOW]), 0.5), paint(random.choice([RED, BLUE]))
        house = add("cube", (x, y, height / 2), (0.06, 0.06, height), walls, turn=(0, 0, random.uniform(-0.3, 0.9)))
        add("cube", (0, 0, height / 2), (0.046, 0.066, 0.046), roof, house, (0, math.pi / 4, 0))
        for side in (-0.014, 0.014):
            add("cube", (side, 0, -0.003), (0.012, 0.061, 0.018), window, house)
    tree((-0.02, -0.2), 0.075, leaves, beech)
    add("cube", (0.215, -0.12, 0.015), (0.03,) * 3, paint(YELLOW), turn=(0, 0, 0.4))


def room(random: Random) -> None:
    floor = wood((0.36, 0.19, 0.08), (0.22, 0.1, 0.04), 0.38, 0.07)
    add("cube", (0, 0, -0.01), (5, 3.2, 0.02), floor, turn=(0, 0, 0.35))
    add("cube", (-0.45, 1.25, 0.5), (4, 0.05, 1), paint((0.05, 0.11, 0.14), 0.7), turn=(0, 0, 0.35))
    bulb = paint((1, 0.6, 0.25), glow=25)
    bulb.cycles.sample_as_light = False  # they light little, and would take most of the light samples
    for index in range(26):
        x = -1.3 + index * 0.07
        place = (x, 1.25 + 0.365 * x, 0.12 + 0.05 * math.cos(x * 7) + random.gauss(0, 0.012))
        add("ico_sphere", place, (0.013,) * 3, bulb)

    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    world.use_nodes = True
    picture, background = world.node_tree.nodes.new("ShaderNodeTexEnvironment"), world.node_tree.nodes["Background"]
    maps = Path(bpy.utils.system_resource("DATAFILES")) / "studiolights" / "world"
    picture.image, background.inputs["Strength"].default_value = bpy.data.images.load(str(maps / "interior.exr")), 0.4
    world.node_tree.links.new(picture.outputs["Color"], background.inputs["Color"])
    bpy.ops.object.light_add(type="AREA", location=(-0.7, -0.6, 0.8))
    lamp = bpy.context.object
    lamp.rotation_euler = lamp.location.to_track_quat("Z", "Y").to_euler()
    lamp.data.energy, lamp.data.size, lamp.data.color = 14, 0.5, (1, 0.9, 0.78)


def camera(subject: Any) -> None:
    """It pans at two thirds of the train's speed, so that both the train and the town move in the picture."""
    bpy.ops.object.camera_add()
    holder = bpy.context.scene.camera = bpy.context.object
    holder.data.lens, holder.data.clip_start = 50, 0.01
    lens = holder.data.dof
    lens.use_dof, lens.focus_object, lens.aperture_fstop, lens.aperture_blades = True, subject, 2.8, 7
    for frame in FRAMES:
        holder.location = (0.2 + 0.002 * (frame - 10), -0.45, 0.115)
        target = Vector((SPEED * (frame - 10) * 2 / 3, 0, 0.06))
        holder.rotation_euler = (holder.location - target).to_track_quat("Z", "Y").to_euler()
        holder.keyframe_insert("location", frame=frame)
        holder.keyframe_insert("rotation_euler", frame=frame)


def build() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    random, beech = Random(1), wood((0.7, 0.48, 0.25), (0.62, 0.4, 0.2), 0.5, 1)
    track(beech)
    camera(train(random, beech))
    town(random, beech)
    room(random)
    scene = bpy.context.scene
    scene.render.engine, scene.render.use_motion_blur, scene.render.motion_blur_shutter = "CYCLES", True, 0.5
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.use_animated_seed = True
