"""The tests run few of the benchmarks, so this catches an import that a change has broken."""

import subprocess
import sys

from tests.support.paths import ROOT


def test_every_benchmark_imports():
    names = [f"benchmarks.{path.stem}" for path in (ROOT / "benchmarks").glob("[a-z]*.py")]
    # In another process, since some benchmarks declare problems and operators.
    result = subprocess.run(
        [sys.executable, "-c", f"import {', '.join(names)}"], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
