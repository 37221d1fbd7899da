"""The cache of compiled kernels, tried on copies of `app/` beside a `core/` of two small files."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from app import compiling, kernels
from tests.servers import eventually

ROOT = Path(__file__).parents[2]
CALLEE = "from core.jit import kernel\n\n@kernel\ndef inner():\n    return {}\n"
CALLER = "from core.jit import kernel\nfrom core.callee import inner\n\n@kernel\ndef outer():\n    return inner()\n"


def install(folder, answer):
    for name in (
        "app/__init__.py",
        "app/kernels.py",
        "core/__init__.py",
        "core/jit/__init__.py",
        "core/jit/dispatch.py",
    ):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, folder / name)
    (folder / "core/callee.py").write_text(CALLEE.format(answer))
    (folder / "core/caller.py").write_text(CALLER)
    return folder


def run(folder, cache):
    """What the kernel answers, and whether it came from the cache."""
    script = "import app; from core.caller import outer; print(outer(), len(outer.stats.cache_hits))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    answer, hits = subprocess.check_output([sys.executable, "-Bc", script], cwd=folder, env=environment).split()
    return int(answer), hits == b"1"


def test_kernels_are_compiled_again_when_the_source_differs_and_only_then(tmp_path):
    cache = tmp_path / "cache"
    assert run(install(tmp_path / "one", 1), cache) == (1, False)
    assert run(install(tmp_path / "one", 2), cache) == (2, False)
    assert run(install(tmp_path / "two", 1), cache) == (1, True)


@pytest.fixture
def choose(monkeypatch, tmp_path):
    """Chooses a folder afresh, under these variables."""

    def choose(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(tmp_path / value))
        return kernels.kernel_folder.__wrapped__()

    return choose


def test_a_place_that_cannot_be_written_to_is_passed_over(choose, tmp_path):
    (tmp_path / "file").touch()
    assert choose(NUMBA_CACHE_DIR="file", XDG_CACHE_HOME="home").is_relative_to(tmp_path / "home")
    assert choose(XDG_CACHE_HOME="file", TAGLOOM_DATA_DIR="data").is_relative_to(tmp_path / "data")


def test_idle_versions_are_deleted_but_for_the_last_few(choose, tmp_path):
    place = tmp_path / "tagloom-kernels"

    def left_after_adding(**hours_idle):
        for name, hours in hours_idle.items():
            (place / name).mkdir(parents=True)
            os.utime(place / name, (time.time() - hours * 3600,) * 2)
        current = choose(NUMBA_CACHE_DIR=".")
        return sorted(folder.name for folder in place.iterdir() if folder != current)

    assert left_after_adding(a=30, b=40, c=50) == ["a", "b"]
    assert left_after_adding(d=1, e=2, f=3) == ["d", "e", "f"]


def test_each_signature_has_files_of_its_own(tmp_path):
    """Two processes that compile at once may then write in any order."""
    (install(tmp_path, 1) / "core/caller.py").write_text(CALLER.replace("outer()", "outer(x)"))
    script = "import app; from core.caller import outer; outer(1), outer(1.0)"
    subprocess.run([sys.executable, "-Bc", script], cwd=tmp_path, env=os.environ | {"NUMBA_CACHE_DIR": "."}, check=True)
    assert len(list(tmp_path.rglob("*outer*.nbi"))) == 2


def test_only_the_first_to_compile_starts_a_second_compiler_and_ends_it(monkeypatch, tmp_path):
    monkeypatch.setattr(compiling, "kernel_folder", lambda: tmp_path)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)

    def compilers():
        return [
            child
            for child in psutil.Process().children()
            if child.status() != "zombie" and "app.compiling" in child.cmdline()
        ]

    with compiling.second_compiler(), compiling.second_compiler():
        eventually(lambda: len(compilers()) == 1)
    assert not compilers()
