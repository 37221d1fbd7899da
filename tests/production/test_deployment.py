"""What is exposed to whom."""

import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml

from app.settings import PREFIX, Settings

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_compose_publishes_only_the_api_and_only_on_loopback():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published == {"tagloom": ["${TAGLOOM_PUBLISH:-127.0.0.1:8000}:8000"]}


def test_compose_has_no_default_for_a_secret():
    variables = [pair for service in SERVICES.values() for pair in service.get("environment", {}).items()]
    secrets = [value for name, value in variables if name.endswith(("KEY", "PASSWORD"))]
    assert [":?" in value for value in secrets] == [True] * 4


def test_compose_passes_on_every_setting_but_the_folder():
    passed = {name for name in SERVICES["tagloom"]["environment"] if name.startswith(PREFIX)}
    assert passed == {PREFIX + name.upper() for name in Settings.model_fields} - {"TAGLOOM_DATA_DIR"}


def test_the_image_keeps_word_vectors_in_its_volume():
    """Its user has no home, where the hub's cache would otherwise be."""
    dockerfile = (ROOT / "Dockerfile").read_text()
    [home], [volume] = re.findall(r"HF_HOME=(\S+)", dockerfile), re.findall(r"VOLUME (\S+)", dockerfile)
    assert Path(home).parent == Path(volume)


def test_the_service_listens_on_loopback_alone(serve):
    [process] = serve().family()
    assert [each.laddr.ip for each in process.net_connections() if each.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


def test_blas_is_given_one_thread_before_numpy_is_imported():
    script = "import app, os, sys; print(os.environ['OPENBLAS_NUM_THREADS'], 'numpy' in sys.modules)"
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).split() == [b"1", b"False"]


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("https://blog.example/", "https://blog.example"),
        ("HTTPS://Blog.Example:443/posts/", "https://blog.example"),
        ("http://localhost:1313/", "http://localhost:1313"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        ("capacitor://localhost", "capacitor://localhost"),
        ("*", "*"),
    ],
)
def test_an_origin_is_spelt_as_a_browser_sends_it(make_settings, given, sent):
    assert make_settings(cors_origins=given).cors_origins == [sent]


@pytest.mark.parametrize("given", ["blog.example", "localhost:1313", "https://*.blog.example"])
def test_an_origin_that_could_never_match_is_refused(make_settings, given):
    with pytest.raises(ValueError, match="is not an origin"):
        make_settings(cors_origins=given)
