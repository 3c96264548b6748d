"""Chromium, signed in to a site's console."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from support.live import PASSWORD
from support.servers import program

# Counts the tones that the page plays.
LISTEN = """
window.tones = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) { window.tones++; start.call(this, at); };
"""


@contextmanager
def console(site):
    """It fails if the page asks for anything from elsewhere, or a script of it fails."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page, problems = browser.new_page(), []
        page.add_init_script(LISTEN)
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Security Policy" in said.text and problems.append(said))
        page.on("request", lambda r: site.address in r.url or problems.append(r.url))
        page.goto(site.address)
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.locator("#user").get_by_text("ada").wait_for()
        yield page
        browser.close()
        assert not problems
