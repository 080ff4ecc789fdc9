"""Open Image Denoise on the processor, at its highest quality, through its C interface."""

import ctypes
import time
from typing import Any

import numpy as np

PROCESSOR, THREE_FLOATS, HIGH_QUALITY = 1, 3, 6


class Denoiser:
    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)
        self.library.oidnNewDevice.restype = self.library.oidnNewFilter.restype = ctypes.c_void_p
        self.device = ctypes.c_void_p(self.library.oidnNewDevice(PROCESSOR))
        self.library.oidnSetDeviceInt(self.device, b"numThreads", 1)
        self.library.oidnSetDeviceBool(self.device, b"setAffinity", False)
        self.library.oidnCommitDevice(self.device)

    def filter(self, clean_guides: bool = False, **inputs: Any) -> tuple[Any, float]:
        """The result, and the processor seconds of a second run, which leaves out all setting up."""
        library, output = self.library, np.empty_like(next(iter(inputs.values())))
        handle = ctypes.c_void_p(library.oidnNewFilter(self.device, b"RT"))
        size_and_packing = map(ctypes.c_size_t, (output.shape[1], output.shape[0], 0, 0, 0))
        layout = [THREE_FLOATS, *size_and_packing]
        for name, pixels in {"output": output, **inputs}.items():
            library.oidnSetSharedFilterImage(handle, name.encode(), ctypes.c_void_p(pixels.ctypes.data), *layout)
        library.oidnSetFilterBool(handle, b"hdr", "color" in inputs)
        library.oidnSetFilterBool(handle, b"cleanAux", clean_guides)
        library.oidnSetFilterInt(handle, b"quality", HIGH_QUALITY)
        library.oidnCommitFilter(handle)
        library.oidnExecuteFilter(handle)
        start = time.process_time()
        library.oidnExecuteFilter(handle)
        seconds = time.process_time() - start
        library.oidnReleaseFilter(handle)
        message = ctypes.c_char_p()
        if library.oidnGetDeviceError(self.device, ctypes.byref(message)):
            raise SystemExit(f"Open Image Denoise: {(message.value or b'').decode()}")
        return output, seconds

    def each_way(self, color: Any, albedo: Any, normal: Any) -> dict[str, tuple[Any, float]]:
        """Which guides do best depends on the shot and the samples."""
        clean_albedo, albedo_seconds = self.filter(albedo=albedo)
        clean_normal, normal_seconds = self.filter(normal=normal)
        result, seconds = self.filter(True, color=color, albedo=clean_albedo, normal=clean_normal)
        return {
            "no guides": self.filter(color=color),
            "albedo": self.filter(color=color, albedo=albedo),
            "albedo and normals": self.filter(color=color, albedo=albedo, normal=normal),
            "prefiltered guides": (result, seconds + albedo_seconds + normal_seconds),
        }
