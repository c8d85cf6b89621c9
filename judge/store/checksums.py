"""Checksums for what the cache holds under a key, where the key alone cannot vouch for it."""

from hashlib import sha256

_SIZE = sha256().digest_size


def with_checksum(key: str, data: bytes) -> bytes:
    """The data, followed by a checksum. That covers the key, so entries cannot be swapped."""
    return data + sha256(key.encode() + b"\0" + data).digest()


def checked(key: str, stored: bytes) -> bytes:
    """The data that `with_checksum` was given with this key. Raises ValueError if it is damaged."""
    data = stored[:-_SIZE]
    if with_checksum(key, data) != stored:
        raise ValueError("the checksum does not match")
    return data
