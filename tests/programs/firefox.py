"""A real Firefox, driven through Marionette, its own protocol. Playwright can drive only a patched build."""

import json
import os
import socket
import subprocess
from contextlib import suppress

from tests.servers import Server, free_port, program

ENTER = "\ue007"
_PATIENCE_MS = 30_000
_NO_TRAFFIC_OF_ITS_OWN = {"network.dns.disabled": True, "network.proxy.type": 0}


class Firefox(Server):
    """Elements are named by XPath, and waited for."""

    def __init__(self, profile):
        super().__init__(profile / "log")
        self.profile, self.port = profile, free_port()
        self.stream = None

    def __exit__(self, *_):
        if self.stream:
            self.stream.close()
        self.kill()

    def spawn(self, **streams):
        preferences = _NO_TRAFFIC_OF_ITS_OWN | {"marionette.port": self.port}
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
        (self.profile / "user.js").write_text("".join(lines))
        command = [program("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", self.profile]
        return subprocess.Popen(command, env=os.environ | {"HOME": str(self.profile)}, **streams)

    def answers(self):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)) as connection:
            self.stream = connection.makefile("rwb")
            self._receive()  # its greeting
            self.call("NewSession", timeouts={"implicit": _PATIENCE_MS})
        return self.stream is not None

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert error is None, f"{command} {parameters}: {error['message']}"
        return result and result.get("value")

    def _receive(self):
        length = b""
        while (digit := self.stream.read(1)).isdigit():
            length += digit
        return json.loads(self.stream.read(int(length)))

    def find(self, xpath):
        [element] = self.call("FindElement", using="xpath", value=xpath).values()
        return element

    def click(self, xpath):
        self.call("ElementClick", id=self.find(xpath))

    def type(self, xpath, text):
        self.call("ElementSendKeys", id=self.find(xpath), text=text)

    def press(self, key):
        """On whatever has the focus."""
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def run(self, script):
        return self.call("ExecuteScript", script=script, args=[])
