"""One Chromium and one Tagloom, which serves the sample site. Each test has a browser profile of its own."""

import pytest

from app import demo
from app.cli.transfer import import_into
from app.importers.options import Options
from app.settings import Settings
from app.store import Store
from tests.app.console.tab import Tab
from tests.browser import chromium
from tests.servers import ADMIN_KEY, API_KEY, Tagloom


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    """It is shared, so a test writes only to items, tags and users of its own."""
    folder = tmp_path_factory.mktemp("console")
    settings = demo.settings_beside(Settings(data_dir=folder, api_key=API_KEY, admin_key=ADMIN_KEY, auto_retrain=False))
    with Store.open(settings) as store:
        import_into(store, demo.FILES, Options(), train=True)
    with Tagloom(settings, folder / "log") as server:
        server.start()
        yield server


@pytest.fixture
def tab(browser, site):
    with browser.new_context() as profile:
        tab = Tab(profile.new_page(), site.url)
        yield tab
    assert tab.faults == []
