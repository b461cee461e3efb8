"""Paths of the static files and templates."""

import mimetypes
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent
_ASSET_ROOT = (
    _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "static").is_dir() else _PACKAGE_DIRECTORY.parent
)  # A wheel, or else a checkout.

STATIC_DIRECTORY = _ASSET_ROOT / "static"
TEMPLATE_DIRECTORY = _ASSET_ROOT / "templates"


def restore_standard_media_types() -> None:
    """Override the system's table of media types with Python's own.

    The Windows registry may list .js, .css or .svg as plain text, and browsers then refuse those files.
    """
    for extension, media_type in mimetypes.MimeTypes().types_map[True].items():
        mimetypes.add_type(media_type, extension)
