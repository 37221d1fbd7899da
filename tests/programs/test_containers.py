"""What the image and the compose file run, under their conditions but with no Docker engine."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from app.cluster import connect
from app.kernels import kernel_folder
from core.models.topics.selection import choose_topics
from core.warming import warm_up
from tests.core.topics.corpora import batch, planted
from tests.production.test_deployment import SERVICES
from tests.servers import Server, Tagloom, free_port, program


class Confined(Tagloom):
    """Run as a user with no name, no home and no privileges, to whom the image's kernels are read-only."""

    def __init__(self, image, *arguments, **options):
        self.image = image
        self.confinement = [program("unshare"), "--user", "--map-user=54321", "--map-group=54321"]
        if subprocess.run([*self.confinement, "true"]).returncode:
            pytest.skip("this machine lets no process take another user's id")
        super().__init__(*arguments, **options)

    def command(self):
        variables = [f"{name}={self.image}" for name in ("NUMBA_CACHE_DIR", "HOME", "XDG_CACHE_HOME")]
        return [*self.confinement, "env", "NUMBA_DEBUG_CACHE=1", "PYTHONUNBUFFERED=1", *variables, *super().command()]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    warm_up()
    folder = tmp_path_factory.mktemp("image")
    shutil.copytree(kernel_folder(), folder.joinpath(*kernel_folder().parts[-2:]))
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    yield folder
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def test_a_read_only_image_serves_without_compiling(image, make_settings, tmp_path):
    with Confined(image, make_settings(), tmp_path / "log", workers=2) as server:
        server.start()
        server.post("/v1/items", id="first")
        assert server.recommend("ada") == ["first"]
    assert set(re.findall(r"data (loaded|saved)", server.log.read_text())) == {"loaded"}


def test_with_nowhere_to_write_one_line_says_so(image, make_settings, tmp_path):
    with Confined(
        image, make_settings(data_dir=image, database_url=f"sqlite:///{tmp_path}/db"), tmp_path / "log"
    ) as server:
        server.start(wait=False)
        assert server.process.wait() == 1
    [line] = server.log.read_text().splitlines()
    assert str(image) in line


class Service(Server):
    """One of the compose file's, on loopback, and with nothing of Tagloom's in its environment."""

    def __init__(self, name, folder, port, *more):
        super().__init__(folder / name)
        defaults = (re.sub(r"\$\{\w+:-(.*)}", r"\1", word) for word in SERVICES[name]["command"])
        local = (word.replace("dask-scheduler:8786", f"127.0.0.1:{port}").replace(":8787", ":0") for word in defaults)
        self.command = [Path(sys.executable).with_name("python"), "-m", *local, "--host=127.0.0.1", *more]

    def spawn(self, **streams):
        environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_LOCATOR_CLASSES"}
        return subprocess.Popen(self.command, env=environment, cwd=self.log.parent, **streams)


def test_the_dask_workers_have_enough_memory_and_this_versions_kernels(tmp_path):
    distributed = pytest.importorskip("distributed")
    port = free_port()

    def where_a_kernel_is_cached():
        return sys.modules["core.models.topics.sampler"]._sweep.stats.cache_path

    with ExitStack() as running:
        for name, *more in [("dask-scheduler", f"--port={port}"), ("dask-worker",)]:
            running.enter_context(Service(name, tmp_path, port, *more)).start(wait=False)
        cluster = running.enter_context(connect(f"tcp://127.0.0.1:{port}"))
        choose_topics(batch(planted(100)), candidates=[2, 4], effort=0.1, cluster=cluster)
        assert Path(cluster.submit(where_a_kernel_is_cached).result()).parent == kernel_folder()
        client = running.enter_context(distributed.Client(f"tcp://127.0.0.1:{port}"))
        [worker] = client.scheduler_info()["workers"].values()
        assert worker["memory_limit"] > 0.8 * distributed.system.MEMORY_LIMIT
