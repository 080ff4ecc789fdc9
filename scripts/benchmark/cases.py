"""What the benchmark runs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    name: str
    command: str  # with {input}, {other}, {output} and {scripts}; its first word must be on PATH
    reports: str = ""  # a pattern for the milliseconds that it prints, when its start-up is to be left out
    interface: str = "file"  # ours that it is compared with


@dataclass(frozen=True)
class Case:
    name: str
    source: str  # the kind of input; see frames.py
    extra: str = ""  # further arguments, with {other} (a second input), {scenes} and {size}
    output: str = "exr"  # or png, or "" for none
    peer: Peer | None = None
    slow: bool = False  # takes minutes, so is left out unless --only or --full is given


BLENDER = Peer(
    "Blender's Defocus node",
    "blender -b --factory-startup -P {scripts}/benchmark/blender_defocus.py -- {input}",
    r"defocus ([\d.]+) ms",
)
OIDN = Peer(
    "Open Image Denoise, filter alone",
    "oidnBenchmark -d cpu -r RT.hdr_alb_nrm.1920x1080 -q high -n 2",
    r"([\d.]+) msec/image",
    "pipe",
)
OIIOTOOL = Peer("oiiotool", "oiiotool {input} --ch R,G,B,A --colorconvert linear sRGB -d uint8 -o {output}")
OCIO = Peer(
    "ocioconvert",
    "ocioconvert --iconfig ocio://studio-config-v4.0.0_aces-v2.0_ocio-v2.5 --bitdepth half --view {input} "
    "'Linear Rec.709 (sRGB)' {output} 'sRGB - Display' 'ACES 2.0 - SDR 100 nits (Rec.709)'",
)
IDIFF = Peer("idiff", "idiff -fail 1e9 -warn 1e9 {input} {other}")
LIGHTS = "--lights {scenes}/hall-4096.lights"

CASES = [
    Case("coc", "depth"),
    Case("dofscatter", "coc", peer=BLENDER),
    Case("dofscatter --method sorted", "coc", slow=True),
    Case("dofgather", "coc", peer=BLENDER),
    *[Case(f"dofgather --method {name}", "coc") for name in ("separable", "blend", "sat", "diffusion")],
    Case("bokeh", "coc", peer=BLENDER),
    Case("bokeh --method hexagon", "coc"),
    *[Case(f"svgf --preset {name}", "noisy", peer=OIDN) for name in ("best", "fast", "paper")],
    Case("motionblur", "motion"),
    Case("tonemap", "color", peer=OCIO),
    *[Case(f"tonemap --operator {name}", "color") for name in ("aces1", "agx", "hable", "neutral", "reinhard")],
    Case("tonemap --operator srgb --format png", "color", output="png", peer=OIIOTOOL),
    Case("exrdiff --min-psnr 1", "color", "{other}", output="", peer=IDIFF),
    Case("exrdiff --max-flip 1", "color", "{other}", output="", peer=IDIFF),
    Case("exrdiff --allow-noise", "color", "{other}", output="", peer=IDIFF),
    Case("exrprobe", "depth", output="", peer=Peer("oiiotool --stats", "oiiotool --stats {input}")),
    *[Case(f"deferred --method {name}", "hall", LIGHTS) for name in ("clustered", "tiled", "prepass", "classic")],
    Case("envmap --to cube", "sky", peer=Peer("exrenvmap", "exrenvmap -li -c -w 480 {input} {output}")),
    Case(
        "envmap --irradiance --size 64", "sky", peer=Peer("exrenvmap -b", "exrenvmap -li -l -b -w 64 {input} {output}")
    ),
    Case("envmap --roughness 0.3", "sky"),
    *[
        Case(f"lenstrace --spp 1 --method {name}", "", "--passes color --size {size} {scenes}/pawns.scene")
        for name in ("lens", "accumulate")
    ],
]
