"""Random Cycles materials, for cycles_clips.py."""

import colorsys
import math
from pathlib import Path
from random import Random
from typing import Any

import bpy


def between(random: Random, low: float, high: float) -> float:
    """Uniform in the logarithm."""
    return math.exp(random.uniform(math.log(low), math.log(high)))


def color(random: Random, saturation: float = 0.9, darkest: float = 0.05) -> tuple[float, ...]:
    return (*colorsys.hsv_to_rgb(random.random(), saturation * random.random(), random.uniform(darkest, 0.9)), 1)


def node(tree: Any, kind: str, inputs: dict[Any, Any] | None = None, **properties: Any) -> Any:
    """A shader node whose inputs are values, or sockets to link."""
    made = tree.nodes.new("ShaderNode" + kind)
    for name, value in properties.items():
        setattr(made, name, value)
    for key, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, made.inputs[key])
        else:
            made.inputs[key].default_value = value
    return made


def pattern(random: Random, tree: Any, coordinates: str = "Object", finest: float = 14) -> Any:
    """A socket that varies between 0 and 1 over the surface."""
    turn = [random.uniform(0, 3) * (random.random() < 0.3) for _ in range(3)]
    stretch = [between(random, 0.2, 4) if random.random() < 0.2 else 1 for _ in range(3)]
    place = node(tree, "TexCoord").outputs[coordinates]
    place = node(tree, "Mapping", {0: place, 1: (0.013, 0.017, 0.019), 2: turn, 3: stretch}).outputs[0]
    shared = {"Vector": place, "Scale": between(random, 0.8, finest)}
    kind = random.choice(["TexChecker", "TexNoise", "TexNoise", "TexVoronoi", "TexBrick", "TexWave"])
    if kind == "TexNoise":
        noise = node(tree, kind, {**shared, "Detail": random.uniform(0, 5), "Roughness": random.uniform(0.4, 0.8)})
        width = between(random, 0.03, 0.3)
        return node(tree, "MapRange", {0: noise.outputs["Fac"], 1: 0.5 - width, 2: 0.5 + width}).outputs[0]
    if kind == "TexWave":
        return node(tree, kind, {**shared, "Distortion": random.uniform(0, 8), "Detail": 1}).outputs["Fac"]
    if kind == "TexBrick":
        shared["Scale"] /= 3
    return node(tree, kind, shared).outputs[random.choice([0, 1])]


def paint(random: Random, tree: Any, chance: float, finest: float = 14) -> Any:
    if random.random() > chance:
        return color(random)
    colors = [color(random), color(random)]
    if random.random() < 0.3:  # ink, cracks and mortar
        colors[0] = (*[between(random, 0.0005, 0.05)] * 3, 1)
    return node(tree, "MixRGB", {0: pattern(random, tree, finest=finest), 1: colors[0], 2: colors[1]}).outputs[0]


def principled(random: Random, tree: Any, kind: str) -> Any:
    inputs = {"Base Color": paint(random, tree, 0.75 if kind == "ground" else 0.45)}
    inputs["Roughness"] = between(random, 0.06, 1) if random.random() < 0.6 else random.uniform(0.4, 1)
    if kind == "metal":
        inputs |= {"Metallic": 1, "Roughness": between(random, 0.02, 0.5), "Base Color": color(random, 0.6, 0.6)}
    elif kind == "glass":
        rough = 0 if random.random() < 0.7 else between(random, 0.02, 0.3)
        inputs |= {"Transmission": 1, "Roughness": rough, "Base Color": [c**0.3 for c in color(random, 0.6, 0.8)]}
    elif kind == "skin":
        inputs |= {"Subsurface": 0.15, "Subsurface Color": color(random, 0.6, 0.5)}
    elif kind == "veil":
        inputs["Alpha"] = pattern(random, tree) if random.random() < 0.5 else random.uniform(0.2, 0.8)
    elif random.random() < 0.15:
        inputs["Roughness"] = node(tree, "MapRange", {0: pattern(random, tree), 3: 0.1, 4: 0.7}).outputs[0]
    if random.random() < 0.2:
        bump = {"Height": pattern(random, tree), "Strength": random.uniform(0.1, 0.7), "Distance": 0.03}
        inputs["Normal"] = node(tree, "Bump", bump).outputs[0]
    return node(tree, "BsdfPrincipled", inputs)


def shader(random: Random, tree: Any, kind: str) -> Any:
    if kind == "bulb":
        return node(tree, "Emission", {0: color(random, 0.8, 0.8), 1: between(random, 5, 600)})
    if kind == "screen":
        return node(tree, "Emission", {0: paint(random, tree, 0.6), 1: between(random, 1, 15)})
    if kind == "wall":
        return node(
            tree, "BsdfPrincipled", {"Base Color": paint(random, tree, 1, 6), "Roughness": random.uniform(0.4, 1)}
        )
    if kind == "fog":
        return node(tree, "VolumeScatter", {1: between(random, 0.01, 0.12), 2: random.uniform(0, 0.7)})
    if kind == "hair" and random.random() < 0.6:
        inputs = {"Melanin": random.uniform(0.05, 0.9), "Roughness": random.uniform(0.15, 0.5)}
        inputs["Random Color"] = random.uniform(0, 0.5)
        return node(tree, "BsdfHairPrincipled", inputs, parametrization="MELANIN")
    if kind == "glass" and random.random() < 0.5:
        return node(
            tree, "BsdfGlass", {0: [c**0.2 for c in color(random, 0.7, 0.8)], 1: 0, 2: random.uniform(1.3, 1.6)}
        )
    if kind == "leaf" and random.random() < 0.5:
        tint = paint(random, tree, 0.7)
        sides = [node(tree, name, {0: tint}).outputs[0] for name in ("BsdfDiffuse", "BsdfTranslucent")]
        return node(tree, "MixShader", {0: 0.35, 1: sides[0], 2: sides[1]})
    if kind in ("ground", "plain") and random.random() < 0.35:
        return node(tree, "BsdfDiffuse", {0: paint(random, tree, 0.6)})
    return principled(random, tree, kind)


def material(random: Random, kind: str) -> Any:
    made = bpy.data.materials.new(kind)
    made.use_nodes = True
    tree = made.node_tree
    tree.nodes.clear()
    node(tree, "OutputMaterial", {"Volume" if kind == "fog" else "Surface": shader(random, tree, kind).outputs[0]})
    return made


def sky(random: Random, strength: float) -> Any:
    """One of the photographed surroundings that come with Blender, a pattern or a plain colour."""
    world = bpy.data.worlds.new("sky")
    world.use_nodes = True
    tree, kind = world.node_tree, random.random()
    tree.nodes.clear()
    world.cycles.sampling_method, world.cycles.sample_map_resolution = "MANUAL", 256 if kind < 0.5 else 32
    tint: Any = color(random, 0.5, 0.5)
    if kind < 0.5:
        pictures = sorted(Path(bpy.utils.system_resource("DATAFILES", path="studiolights/world")).glob("*.exr"))
        turn = (random.gauss(0, 0.2), 0, random.uniform(0, 6.3))
        way = node(tree, "Mapping", {0: node(tree, "TexCoord").outputs["Generated"], 2: turn}).outputs[0]
        tint = node(tree, "TexEnvironment", {0: way}, image=bpy.data.images.load(str(random.choice(pictures))))
        tint = tint.outputs[0]
    elif kind < 0.65:
        tint = node(tree, "MixRGB", {0: pattern(random, tree, "Generated"), 1: tint, 2: color(random, 0.6)}).outputs[0]
    node(tree, "OutputWorld", {0: node(tree, "Background", {0: tint, 1: strength}).outputs[0]})
    return world
