"""Drives headless Chromium through its DevTools pipe, with real key and mouse events."""

import base64
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
).split()
KEY_CODES = {"Tab": 9, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "F5": 116}
CONTROL = 2


class Browser:
    def __init__(self) -> None:
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self.profile.name}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads descriptor 3 and writes descriptor 4.
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.count, self.session, self.loaded = b"", 0, "", False
        self.errors: list[str] = []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        self.call("Page.enable")
        self.call("Runtime.enable")

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()
        self.profile.cleanup()

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has stopped"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.loaded |= message.get("method") == "Page.loadEventFired"
        if message.get("method") == "Runtime.exceptionThrown":
            self.errors.append(str(message["params"]))
        return message

    def call(self, method: str, **parameters: object) -> Any:
        assert self.process.stdin
        self.count += 1
        session = {"sessionId": self.session} if self.session else {}
        request = {"id": self.count, "method": method, "params": parameters, **session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, path: str, address: str = "", width: int = 1280) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        # The query makes it a new page, even where only the address differs.
        self.loaded = False
        self.call("Page.navigate", url=f"{Path(path).resolve().as_uri()}?{self.count}{address}")
        while not self.loaded:
            self.receive()

    def value(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector: str, expression: str = "it.textContent") -> Any:
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(it => {expression})")

    def box(self, selector: str) -> Any:
        return self.each(selector, "it.getBoundingClientRect().toJSON()")[0]

    def middle(self, selector: str) -> tuple[float, float]:
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def press(self, key: str, modifiers: int = 0) -> None:
        for kind in ("rawKeyDown", "keyUp"):
            code = KEY_CODES.get(key, ord(key[0].upper()))
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code, modifiers=modifiers)

    def drag(self, x: float, y: float, across: float = 0, down: float = 0) -> None:
        for kind, share in (("mousePressed", 0), ("mouseMoved", 1), ("mouseReleased", 1)):
            place = {"x": x + across * share, "y": y + down * share}
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def click(self, selector: str) -> None:
        self.each(selector, "it.scrollIntoView({block: 'nearest'})")
        self.drag(*self.middle(selector))

    def select(self, name: str, value: object) -> None:
        self.each(f"#{name}", f"(it.value = {json.dumps(value)}, it.dispatchEvent(new Event('change')))")

    def screenshot(self, path: str) -> None:
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
