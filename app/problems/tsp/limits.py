"""Limits that the problem and its file readers share."""

import re
import unicodedata

from app.formats.text import FileParseError

MAX_CITIES = 100_000
MAX_MATRIX_CITIES = 2000
MAX_NAME_LENGTH = 200
MAX_COORDINATE = 1e15


def check_city_count(city_count: int, max_cities: int = MAX_CITIES, line: int | None = None) -> None:
    if not 3 <= city_count <= max_cities:
        raise FileParseError(f"The file must have 3 to {max_cities:,} cities, got {city_count:,}", line)


def sanitize_name(cell: str) -> str:
    """Return `cell` in NFC on one line, without control characters, truncated to `MAX_NAME_LENGTH`."""
    return re.sub(r"[\s\x00-\x1f]+", " ", unicodedata.normalize("NFC", cell)).strip()[:MAX_NAME_LENGTH]


def normalize_name(cell: str) -> str:
    """Return the key under which two spellings of the city name `cell` are the same city."""
    return sanitize_name(unicodedata.normalize("NFKC", cell)).casefold().rstrip(".")
