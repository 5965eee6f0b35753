"""Pages in a real Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH.")


@contextmanager
def _watched(url):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        page, requests, errors = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(url)
        yield page, requests
        assert errors == []


@contextmanager
def opened(path):
    """The page, which must load nothing but itself and log no error."""
    with _watched(path.as_uri()) as (page, requests):
        yield page
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


@contextmanager
def visited(url):
    """The page at an address, which must load nothing from another and log no error."""
    with _watched(url) as (page, requests):
        yield page
        assert all(
            asked.removeprefix("blob:").startswith(f"{url}/") for asked in requests if not asked.startswith("data:")
        )
