import pytest
from playwright.sync_api import sync_playwright

from tests.support import chromium


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium(),
            # People's browsers have a back/forward cache. The headless shell must be asked for it.
            ignore_default_args=["--disable-back-forward-cache"],
            args=["--enable-bfcache"],
        )


@pytest.fixture
def open_page(browser):
    """Opens pages that share nothing, as in separate browsers. No script of theirs may fail."""
    faults, contexts = [], []

    def open_one(**options):
        contexts.append(browser.new_context(**options))
        contexts[-1].on("weberror", lambda failure: faults.append(failure.error))
        contexts[-1].on(
            "console", lambda line: "Security Policy" in line.text and faults.append(line.text)
        )
        return contexts[-1].new_page()

    yield open_one
    for context in contexts:
        context.close()
    assert not faults
