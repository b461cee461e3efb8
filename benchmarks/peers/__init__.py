"""The libraries that the benchmarks compare with. They run in an environment of their own, on Python 3.13.

To add one, run `uv add --project benchmarks/peers NAME`, write a function in this package that imports the library
in its body and does its own timing, and call it with `run_peer`. No module here may import `app`.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

_PROJECT_DIRECTORY = Path(__file__).parent


def run_peer[**Arguments, Result](
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Return `function(*args, **kwargs)`, computed in a new process. uv creates the environment on first use."""
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    with tempfile.TemporaryDirectory() as directory:
        result_file = Path(directory, "result.pickle")  # Not stdout, to which some libraries print.
        subprocess.run(
            ["uv", "run", "--quiet", "--project", _PROJECT_DIRECTORY, "-m", __name__, result_file],
            input=pickle.dumps((function, args, kwargs)),
            stdout=sys.stderr,
            cwd=_PROJECT_DIRECTORY.parents[1],
            env=environment,
            check=True,
        )
        return pickle.loads(result_file.read_bytes())
