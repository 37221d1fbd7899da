"""One Chromium and one Tagloom, which serves the sample site. Each test has a browser profile of its own."""

import pytest

from tests.programs.browser import chromium
from tests.programs.console.sample_site import sample_site
from tests.programs.console.tab import Tab


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    """It is shared, so a test writes only to items, tags and users of its own."""
    with sample_site(tmp_path_factory.mktemp("console")) as server:
        yield server


@pytest.fixture
def tab(browser, site):
    with browser.new_context() as profile:
        tab = Tab(profile.new_page(), site.url)
        yield tab
    assert tab.faults == []
