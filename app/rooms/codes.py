"""Room codes. Only their entropy protects them: a lockout after failed attempts would block a whole class."""

import secrets

_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # Without the look-alike characters 0, O, 1, I and L.
_GROUP_COUNT, _GROUP_LENGTH = 3, 3  # 31 ** 9 is about 2.6e13 codes.


def generate_code() -> str:
    return normalize_code("".join(secrets.choice(_ALPHABET) for _ in range(_GROUP_COUNT * _GROUP_LENGTH)))


def normalize_code(raw_code: str) -> str:
    """Return `raw_code` in canonical form, ignoring case, spaces and dashes."""
    symbols = "".join(filter(str.isalnum, raw_code)).upper()
    return "-".join(symbols[start : start + _GROUP_LENGTH] for start in range(0, len(symbols), _GROUP_LENGTH))
