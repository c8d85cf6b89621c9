"""Telling whether a request's Host names this machine. A page that has pointed its own name at
127.0.0.1 still sends that name."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def name_in(host: str) -> str:
    """Without the port and any brackets. Nothing, for a header that is not well formed."""
    try:
        return "" if set(host) & set("@/?#\\") else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False
