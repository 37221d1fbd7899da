"""A browser tab on the console, which notes every error and every request that leaves the origin."""

import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.servers import ADMIN_KEY, eventually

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

    def hold(self, url):
        """Keeps back the next request to `url`. Gives a function that waits until it is made, and gives its route."""
        held = []
        self.page.route(url, lambda route: held.append(route), times=1)

        def route():
            eventually(lambda: self.page.evaluate("0") or held, 30)  # handlers run only during a call
            return held[0]

        return route

    def double_click(self, control, between):
        """As a hand does on a quick site: the page has changed, which `between` waits for, before the second click."""
        control.click()
        between()
        self.settle()
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def confirm(self, verb):
        self.dialog.get_by_role("button", name=verb, exact=True).click()

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def main(self):
        return self.page.get_by_role("main")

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
