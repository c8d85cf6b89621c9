"""Telling whether a request's Host names this machine.

This stops DNS rebinding: a page that has pointed its own name at 127.0.0.1 still sends that name.
"""

from ipaddress import ip_address
from urllib.parse import urlsplit


def name_in(host: str) -> str:
    """The name in a Host header, without port or brackets. It is empty for a malformed header."""
    try:
        return "" if set(host) & set("@/?#\\") else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False
