"""The locations of the manual, of the browser, and of the public test data that lies outside the repository."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED_DATA = ROOT.parent / "shared" / "data"

# In CI the tests run without the data too, and so fail: a skip there would hide a wrong path.
requires_shared_data = pytest.mark.skipif(
    not SHARED_DATA.is_dir() and not os.environ.get("CI"), reason=f"{SHARED_DATA} is absent"
)


def find_chromium(*, allow_headless_shell=True):
    """Prefer the headless shell, which builds no browser window for each page and so is much quicker."""
    names = ["chromium-headless-shell"] if allow_headless_shell else []
    names += ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def read_manual_page(relative_path):
    return (ROOT / "docs" / relative_path).read_text(encoding="utf-8")
