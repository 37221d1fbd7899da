import os

import pytest

from app.training.runner import Run
from app.training.trainer import work

_AT_START = """
import sys
if "app.training.trainer" in sys.orig_argv:
    import app, core.training
    real = core.training.train
    exec(open({!r}).read())
    core.training.train = train
"""


@pytest.fixture
def tamper(tmp_path, monkeypatch):
    """`tamper(source)` gives the trainers of this test's servers another `train`, which may call the `real` one."""
    folder = tmp_path / "tampering"
    folder.mkdir()
    source = folder / "train.py"
    source.write_text("train = real")
    (folder / "sitecustomize.py").write_text(_AT_START.format(str(source)))
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return source.write_text


@pytest.fixture
def _training_in_this_process(monkeypatch):
    """Saves the seconds that a trainer takes to start."""
    monkeypatch.setattr(Run, "_train", lambda run: work(run._store, run._job, lambda _: run._renew()))
