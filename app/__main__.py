"""`python -m app` is the `evoscope` command."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working directory first on sys.path, where a user's random.py would shadow the library's.
    # It is kept, last, only if this package is in it. `os` is loaded at startup; `pathlib` could be shadowed.
    if not sys.flags.safe_path:
        working_directory = sys.path.pop(0)
        if os.path.join(working_directory, "app", "__main__.py") == __file__:  # noqa: PTH118
            sys.path.append(working_directory)

    from app.cli.main import cli

    cli()
