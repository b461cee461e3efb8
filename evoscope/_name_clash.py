"""Detection of a user's module named `app`, which would shadow the engine's package."""

import os
import sys
from importlib.util import find_spec


def check_engine_package() -> None:
    """Raise `ImportError` if `import app` would load anything but the engine that is installed with this package."""
    if "app" in sys.modules:
        origin = getattr(sys.modules["app"], "__file__", None)
    else:
        origin = spec.origin if (spec := find_spec("app")) else None
    # `pathlib` would double the time of `import evoscope`.
    expected_origin = os.path.join(__file__, os.pardir, os.pardir, "app", "__init__.py")  # noqa: PTH118
    if origin is not None and os.path.realpath(origin) == os.path.realpath(os.path.normpath(expected_origin)):
        return
    restart_hint = " Then restart Python, or the notebook's kernel." if "app" in sys.modules else ""
    raise ImportError(
        f"Name clash: Evoscope's engine is the package `app`, but here `import app` finds "
        f"{origin or 'another module'}. Rename that module, for example to my_app.{restart_hint}",
        name="app",
        path=origin,
    )
