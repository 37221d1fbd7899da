"""Fixtures for the whole suite: real databases, a real Redis and real Tagloom processes, each started here."""

import os
from contextlib import ExitStack
from functools import partial

import pytest

from app.store import Store
from tests.servers import Postgres, Redis, Tagloom, usual_settings


@pytest.fixture(autouse=True, scope="session")
def _no_outside_settings():
    """A developer's own settings must never point a test at their real site."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("TAGLOOM_") and not name.startswith("TAGLOOM_TEST_"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def _postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def _redis():
    with Redis() as server:
        yield server


@pytest.fixture
def postgres(_postgres):
    """A running Postgres. A test may stop or freeze it, and the next will find it running."""
    _postgres.start()
    _postgres.drop_databases()
    return _postgres


@pytest.fixture
def redis_server(_redis):
    """A running, empty Redis, which a test may stop or freeze."""
    _redis.start()
    _redis.client.flushall()
    return _redis


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/site.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def make_settings(tmp_path):
    """Makes settings with known keys, this test's own data folder and no automatic retraining."""
    return partial(usual_settings, data_dir=tmp_path / "data")


@pytest.fixture
def store(make_settings, database_url):
    with Store.open(make_settings(database_url=database_url)) as store:
        yield store


@pytest.fixture
def serve(make_settings, tmp_path_factory):
    """`serve(workers=2, redis_url=...)` runs `tagloom serve` until the test ends. Call it again for a replica."""
    with ExitStack() as running:

        def serve(workers=1, wait=True, **settings):
            log = tmp_path_factory.mktemp("serve") / "log"
            server = running.enter_context(Tagloom(make_settings(**settings), log, workers))
            server.start(wait)
            return server

        yield serve
