"""The built wheel is the whole product: it serves the demo with the checkout out of reach."""

import json
import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.servers import Tagloom, program

ROOT = Path(__file__).parents[2]


class Installed(Tagloom):
    """Runs the packages in a folder, and not the checkout's."""

    def __init__(self, installed, *arguments):
        super().__init__(*arguments)
        self.installed = installed

    def command(self):
        # With -S, Python skips the file through which an editable install points at the checkout.
        return [sys.executable, "-S", "-c", "from app.cli import main; main()", "serve", f"--port={self.port}"]

    def spawn(self, **streams):
        libraries = [folder for folder in sys.path if Path(folder).name == "site-packages"]
        path = os.pathsep.join([str(self.installed), *libraries])
        environment = os.environ | self.settings.environment() | {"PYTHONPATH": path}
        return subprocess.Popen(self.command(), env=environment, cwd=self.log.parent, **streams)


class InstalledDemo(Installed):
    def command(self):
        return [*super().command(), "--demo"]


@pytest.fixture
def installed(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    folder = tmp_path / "installed"
    with ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def test_the_wheel_serves_the_demo_and_its_curl_lines_work(installed, make_settings, tmp_path):
    real = tmp_path / "real.db"
    settings = make_settings(database_url=f"sqlite:///{real}", api_key=None)
    with InstalledDemo(installed, settings, tmp_path / "log") as service:
        service.start()
        assert "<title>" in service.http.get("/").text
        assert service.model() == 1
        output = service.log.read_text()
        assert "made up" in output
        assert not real.exists()

        lines = [line for line in output.splitlines() if line.lstrip().startswith("curl ")]
        tags, items = (json.loads(shell(line)) for line in lines)
    assert tags["tags"][0]["tag"] == "postgres"
    assert len(items["items"]) == 5


def shell(line):
    program("curl")
    return subprocess.run(line, shell=True, capture_output=True, check=True, env={"PATH": os.environ["PATH"]}).stdout
