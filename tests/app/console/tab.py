"""A browser tab on the console, which notes every error and every request that leaves the origin."""

import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.servers import ADMIN_KEY

_FAILED_LOAD = re.compile(r"Failed to load resource: .*?(\d{3}|net::\w+)")


class Tab:
    def __init__(self, page, origin):
        self.page, self.origin = page, origin
        self.faults = []
        self.foreseen = set()
        page.on("console", self._on_message)
        page.on("pageerror", self.faults.append)
        page.on("request", self._on_request)

    def foresee(self, *failures):
        """Chromium logs each failed request as an error. Excuse those with these statuses or network errors."""
        self.foreseen.update(map(str, failures))

    def open(self, view, subject="", key=ADMIN_KEY):
        self.go(view, subject)
        self.enter_key(key)
        expect(self.page.get_by_role("navigation")).to_be_visible()

    def go(self, view, subject=""):
        self.page.goto(f"{self.origin}/#/{view}/{quote(subject, safe='')}")

    def enter_key(self, key):
        self.field("Key").fill(key)
        self.page.keyboard.press("Enter")

    def settle(self):
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def confirm(self, verb):
        self.page.get_by_role("dialog").get_by_role("button", name=verb).click()

    @property
    def toast(self):
        return self.page.get_by_role("status")

    def _on_message(self, message):
        failure = _FAILED_LOAD.match(message.text)
        if message.type == "error" and not (failure and failure[1] in self.foreseen):
            self.faults.append(message.text)

    def _on_request(self, request):
        if not request.url.startswith(f"{self.origin}/"):
            self.faults.append(f"a request to {request.url}")
