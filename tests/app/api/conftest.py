from contextlib import ExitStack

import pytest

from tests.app.sample import populate
from tests.app.served import served


@pytest.fixture
def open_api(make_settings):
    """Call it twice for two workers of one site."""
    with ExitStack() as running:
        yield lambda **settings: running.enter_context(served(make_settings(access_log=False, **settings)))


@pytest.fixture
def api(open_api):
    """An empty site."""
    return open_api()


@pytest.fixture
def site(api):
    return populate(api)
