"""What the benchmark runs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    name: str
    program: str  # which must be on PATH
    command: str  # with {input}, {other}, {output} and {root}
    reports: str = ""  # a pattern for the milliseconds that it prints, when its start-up is to be left out
    interface: str = "file"  # ours that it is compared with
    slow: bool = False  # takes over a minute, so is left out unless --all is given


@dataclass(frozen=True)
class Case:
    command: str  # one tool, or a pipe of them
    source: str  # the kind of input; see frames.py
    extra: str = ""  # further arguments of the last tool, with {other} (a second input), {root} and {size}
    output: str = "exr"  # or png, or "" for none
    peer: Peer | None = None
    minor: bool = False  # a variant of another case, so left out unless --only or --all is given

    @property
    def name(self) -> str:
        return f"{self.source}: {self.command}"


BLENDER = Peer(
    "Blender's Defocus node",
    "blender",
    "blender -b --factory-startup -P {root}/scripts/benchmark/blender_defocus.py -- {input}",
    r"defocus ([\d.]+) ms",
    slow=True,
)
OIDN = Peer(
    "Open Image Denoise, filter alone",
    "oidnBenchmark",
    "oidnBenchmark -d cpu -r RT.hdr_alb_nrm.1920x1080 -q high -n 2",
    r"([\d.]+) msec/image",
    "pipe",
)
OIIOTOOL = Peer("oiiotool", "oiiotool", "oiiotool {input} --ch R,G,B,A --colorconvert linear sRGB -d uint8 -o {output}")
OCIO = Peer(
    "ocioconvert",
    "ocioconvert",
    "env OCIO={root}/tests/ocio/aces.ocio ocioconvert --view {input} ACEScg {output} 'sRGB - Display' SDR",
)
IDIFF = Peer("idiff", "idiff", "idiff -fail 1e9 -warn 1e9 {input} {other}")
LIGHTS = "--lights {root}/data/scenes/hall-4096.lights"
PAWNS = "--passes color --size {size} {root}/data/scenes/pawns.scene"

CASES = [
    Case("coc", "depth"),
    Case("dofscatter", "coc", peer=BLENDER),
    Case("dofgather", "coc", peer=BLENDER),
    Case("bokeh", "coc", peer=BLENDER),
    Case("motionblur", "motion"),
    Case("svgf", "noisy", peer=OIDN),
    Case("svgf --preset fast", "noisy", peer=OIDN),
    Case("tonemap", "color"),
    Case("tonemap --ocio", "color", "{root}/tests/ocio/aces.ocio", peer=OCIO),
    Case("tonemap --operator srgb --format png", "color", output="png", peer=OIIOTOOL),
    Case("exrdiff --max-flip 1", "color", "{other}", output="", peer=IDIFF),
    Case("exrprobe", "depth", output="", peer=Peer("oiiotool --stats", "oiiotool", "oiiotool --stats {input}")),
    Case("deferred", "hall", LIGHTS),
    Case("envmap --to cube", "sky", peer=Peer("exrenvmap", "exrenvmap", "exrenvmap -li -c -w 480 {input} {output}")),
    Case("lenstrace --spp 1", "", PAWNS),
    Case("tonemap --format png", "wide", output="png"),
    Case("coc | dofscatter | tonemap --format png", "wide", output="png"),
    Case("coc | dofscatter --aov all", "wide"),
    Case("tonemap --format png", "parts", output="png"),
    Case("coc | dofscatter", "parts"),
    Case("coc", "deep"),
    Case("coc | dofscatter", "deep"),
    Case("dofscatter --method sorted", "coc", minor=True),
    *[Case(f"dofgather --method {name}", "coc", minor=True) for name in ("separable", "blend", "sat", "diffusion")],
    Case("bokeh --method hexagon", "coc", minor=True),
    Case("svgf --preset paper", "noisy", peer=OIDN, minor=True),
    Case("svgf | coc | dofscatter | motionblur | tonemap --format png", "wide", output="png", minor=True),
    *[
        Case(f"tonemap --operator {name}", "color", minor=True)
        for name in ("aces1", "agx", "hable", "neutral", "reinhard")
    ],
    Case("exrdiff --min-psnr 1", "color", "{other}", output="", peer=IDIFF, minor=True),
    Case("exrdiff --allow-noise", "color", "{other}", output="", peer=IDIFF, minor=True),
    *[Case(f"deferred --method {name}", "hall", LIGHTS, minor=True) for name in ("tiled", "prepass", "classic")],
    Case(
        "envmap --irradiance --size 64",
        "sky",
        peer=Peer("exrenvmap -b", "exrenvmap", "exrenvmap -li -l -b -w 64 {input} {output}"),
        minor=True,
    ),
    Case("envmap --roughness 0.3", "sky", minor=True),
    Case("lenstrace --spp 1 --method accumulate", "", PAWNS, minor=True),
]
