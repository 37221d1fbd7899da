"""A real Chromium for the tests."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.servers import program

NO_TRAFFIC_OF_ITS_OWN = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextmanager
def chromium():
    path = program("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=NO_TRAFFIC_OF_ITS_OWN)
