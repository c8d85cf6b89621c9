"""What the tests in a real Chromium share."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import port_of

expect.set_options(timeout=60_000)

IN_BROWSER = [pytest.mark.needs("chromium"), pytest.mark.xdist_group("browser")]


def sign_in(page, server):
    """Opens the address that the server's process has printed."""
    port_of(server)
    page.goto(re.search(r"http://\S+token\S+", server.log())[0])
    assert "token" not in page.url
