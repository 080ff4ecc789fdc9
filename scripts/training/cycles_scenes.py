"""Random animated Cycles scenes, for cycles_clips.py. The subject stands near the origin, about 3 m across."""

import math
from random import Random
from typing import Any

import bpy
from cycles_materials import between, color, material, sky
from mathutils import Euler, Vector

MIDDLE = 10  # the frame that has a reference


def spread(random: Random, size: float) -> Any:
    return Vector([random.gauss(0, size) for _ in range(3)])


def animate(random: Random, thing: Any, speed: float, spin: float) -> None:
    """Moves a thing along a parabola. The speed is in metres a frame, and the spin in radians."""
    place, turn = thing.location.copy(), Vector(thing.rotation_euler)
    velocity, pull, turning = spread(random, speed), spread(random, speed / 15), spread(random, spin)
    velocity.z *= 0.4
    for step in range(-8, 9):
        thing.location = place + velocity * step + pull * step**2 / 2
        thing.rotation_euler = turn + turning * step
        thing.keyframe_insert("location", frame=MIDDLE + step)
        thing.keyframe_insert("rotation_euler", frame=MIDDLE + step)


def finish(thing: Any, surface: Any, smooth: bool = False) -> Any:
    thing.data.materials.append(surface)
    thing.data.polygons.foreach_set("use_smooth", [smooth] * len(thing.data.polygons))
    thing.pass_index = len(bpy.data.objects)
    return thing


def box(place: Any, size: Any, surface: Any) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=1, location=place, scale=size)
    return finish(bpy.context.object, surface)


def mesh(points: list[Any], faces: list[list[int]], surface: Any) -> Any:
    data = bpy.data.meshes.new("mesh")
    data.from_pydata(points, [], faces)
    thing = bpy.data.objects.new("mesh", data)
    bpy.context.collection.objects.link(thing)
    return finish(thing, surface)


def solid(random: Random, kind: str, size: float, reach: float) -> Any:
    shape = random.choice(["uv_sphere", "uv_sphere", "monkey", "monkey", "torus", "cube", "cylinder", "cone"])
    getattr(bpy.ops.mesh, f"primitive_{shape}_add")()
    thing = finish(bpy.context.object, material(random, kind), shape != "cube")
    thing.data.use_auto_smooth = shape in ("cylinder", "cone")
    thing.location = (random.gauss(0, reach), random.gauss(0.7, 0.7) * reach, size * random.choice([1, 1, 1, 2, 3]))
    thing.scale = [size * (between(random, 0.4, 1.6) if random.random() < 0.3 else 1) for _ in range(3)]
    thing.rotation_euler = spread(random, 1) if random.random() < 0.4 else (0, 0, random.uniform(0, 6))
    if kind == "glass" and random.random() < 0.4:
        thing.modifiers.new("hollow", "SOLIDIFY").thickness = 0.08
    return thing


def grow_hair(random: Random, thing: Any) -> None:
    thing.data.materials.append(material(random, "hair"))
    thing.modifiers.new("hair", "PARTICLE_SYSTEM")
    hair = thing.particle_systems[0].settings
    hair.type, hair.material, hair.use_advanced_hair = "HAIR", 2, True
    hair.count = int(between(random, 150, 1200))
    hair.hair_length = between(random, 0.15, 0.7)
    hair.factor_random = hair.hair_length * random.uniform(0, 0.18)
    hair.object_align_factor = (0, 0, -hair.hair_length * random.uniform(0, 0.15))
    hair.child_type, hair.rendered_child_count, hair.render_step = "INTERPOLATED", random.randint(4, 14), 2
    hair.clump_factor, hair.roughness_2 = random.choice([0, random.random()]), random.uniform(0, 0.08)
    hair.radius_scale, hair.tip_radius = between(random, 0.004, 0.025), random.uniform(0, 0.5)


def plant(random: Random) -> Any:
    """A bush of loose leaves, or a patch of grass."""
    grass, size, points = random.random() < 0.35, between(random, 0.02, 0.12), []
    for _ in range(int(between(random, 200, 3000))):
        centre, turn = spread(random, 0.4), Euler(spread(random, 0.25 if grass else 2)).to_matrix()
        centre = Vector((centre.x * 3, centre.y * 3, 0)) if grass else centre + Vector((0, 0, 0.9))
        width, height = (size / 5, 0.25) if grass else (size / 2, size)
        corners = ((0, 0, -height), (width, 0, 0), (0, 0, height), (-width, 0, 0))
        points += [centre + turn @ Vector(corner) for corner in corners]
    thing = mesh(points, [list(range(n, n + 4)) for n in range(0, len(points), 4)], material(random, "leaf"))
    thing.location = (random.gauss(0, 1.2), random.gauss(0.8, 1.2), 0)
    return thing


def fence(random: Random) -> None:
    width, gap = between(random, 0.006, 0.08), between(random, 0.1, 0.4)
    bar = box((-2, random.gauss(0, 1.5), 0.8), (width, width, 1.6), material(random, random.choice(["plain", "metal"])))
    row = bar.modifiers.new("row", "ARRAY")
    row.count, row.relative_offset_displace = int(4 / gap), (1 + gap / width, 0, 0)
    bar.rotation_euler = (0, random.gauss(0, 0.1), random.gauss(0, 0.5))


def bulbs(random: Random) -> None:
    surfaces, radius = [material(random, "bulb") for _ in range(3)], between(random, 0.012, 0.07)
    for _ in range(random.randint(3, 30)):
        place = (random.gauss(0, 1.5), random.gauss(0, 1.5), random.uniform(0.1, 2.2))
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=2, radius=radius, location=place)
        finish(bpy.context.object, random.choice(surfaces))


def lamp(random: Random, kind: str, power: float) -> Any:
    bpy.ops.object.light_add(type=kind, location=(random.gauss(0, 2.2), random.gauss(0, 2.2), random.uniform(1.5, 3.8)))
    thing = bpy.context.object
    thing.rotation_euler = (thing.location + spread(random, 0.5)).to_track_quat("Z", "Y").to_euler()
    light = thing.data
    light.color = color(random, 0.5, 0.85)[:3]
    light.energy = power * {"SUN": 3, "AREA": 150, "POINT": 350, "SPOT": 900}[kind]
    if kind == "SUN":
        light.angle = between(random, 0.005, 0.3)
    elif kind == "AREA":
        light.size = between(random, 0.15, 3)
    else:
        light.shadow_soft_size = between(random, 0.02, 0.4)
    return thing


def room(random: Random) -> None:
    """Walls and a ceiling, with a gap on one side as the window."""
    surface, gap = material(random, "ground"), random.uniform(0, 3)
    box((0, 0, 4.2), (18, 18, 0.1), material(random, "plain"))
    for x, y in ((0, random.uniform(2.5, 6)), (0, -9), (-8, 0), (8, 0)):
        box((x, y, 2.1 - gap * (x > 0)), (0.1 if x else 18, 0.1 if y else 18, 4.2), surface)


def wall(random: Random) -> None:
    """Stood up from the floor, since some patterns vary only along X and Y."""
    thing = box((0, random.uniform(0.5, 3), 0), (16, 8, 0.1), material(random, "wall"))
    thing.rotation_euler = (math.pi / 2, random.choice([0, 0, random.random()]), random.gauss(0, 0.3))


def camera(random: Random, target: Any, width: int, lens_blur: bool) -> float:
    """Shows a crop of a frame some hundreds of pixels wide. Returns a pixel's size at the target."""
    bpy.ops.object.camera_add()
    thing = bpy.context.scene.camera = bpy.context.object
    distance, around, above = random.uniform(3, 7), random.gauss(0, 0.6), between(random, 0.02, 0.45)
    pixel = between(random, 0.009, 0.04)
    thing.data.lens = 36 * distance / (pixel * width)
    start = target + distance * Vector((math.sin(around), -math.cos(around), math.sin(above))).normalized()
    moving = random.random() > 0.12
    travel = spread(random, pixel * between(random, 0.5, 8)) * (moving and random.random() < 0.85)
    pan, pull = spread(random, pixel * between(random, 0.1, 3)) * moving, spread(random, pixel * 0.05) * moving
    travel.z *= 0.3
    for step in range(-8, 9):
        thing.location = start + travel * step
        aim = target + pan * step + pull * step**2
        thing.rotation_euler = (thing.location - aim).to_track_quat("Z", "Y").to_euler("XYZ", thing.rotation_euler)
        thing.keyframe_insert("location", frame=MIDDLE + step)
        thing.keyframe_insert("rotation_euler", frame=MIDDLE + step)
    if lens_blur:
        focus = thing.data.dof
        focus.use_dof, focus.focus_distance = True, distance * between(random, 0.7, 1.3)
        focus.aperture_fstop = thing.data.lens / 1000 / (pixel * between(random, 3, 30))
        focus.aperture_blades = random.choice([0, 0, 6])
    return pixel


def build(random: Random, theme: str, width: int, lens_blur: bool) -> None:
    dark, indoors = theme == "night" or random.random() < 0.08, theme == "room" or random.random() < 0.15
    bpy.context.scene.world = sky(random, between(random, 0.01, 0.2) if dark else between(random, 0.2, 2))
    extent = random.choice([6, 10, 18, 60])
    box((0, 0, -0.05), (extent, extent, 0.1), material(random, "wall" if theme == "wall" else "ground"))
    if indoors:
        room(random)
    if theme == "wall":
        wall(random)
    kinds = ["plain"] * 12 + ["metal"] * 4 + ["glass"] * (22 if theme == "glass" else 2) + ["skin", "veil", "screen"]
    things = [
        solid(random, random.choice(kinds), between(random, 0.15, 0.6), 1.2) for _ in range(random.randint(3, 12))
    ]
    if theme == "hair" or random.random() < (0.4 if theme == "night" else 0.05):
        things.insert(0, solid(random, "plain", random.uniform(0.3, 0.7), 0.1))
        grow_hair(random, things[0])
    things += [plant(random) for _ in range(random.randint(2, 9) if theme == "plants" else random.random() < 0.1)]
    if random.random() < 0.18:
        fence(random)
    if random.random() < (0.85 if dark else 0.1):
        bulbs(random)
    if random.random() < (0.65 if theme == "night" else 0.03):
        box((0, 0, 2), (20, 20, 4.4) if random.random() < 0.6 else (6, 4, 4.4), material(random, "fog"))
    kinds = ["AREA", "AREA", "POINT", "SPOT"] + ["SUN"] * (0 if dark or indoors else 4)
    power = between(random, 0.05, 0.6) if dark else between(random, 0.4, 1.5)
    lamps = [lamp(random, random.choice(kinds), power) for _ in range(random.randint(1, 3))]

    pixel = camera(random, things[0].location + spread(random, 0.25), width, lens_blur)
    restless = random.choice([0, 0.2, 0.6])
    for thing in things:
        if random.random() < (0.6 if thing is things[0] else restless):
            animate(random, thing, pixel * between(random, 0.1, 4), pixel * between(random, 0.2, 4))
    for thing in lamps:
        if random.random() < 0.15:
            animate(random, thing, between(random, 0.01, 0.15), 0.01)
