"""Results depend on neither the processor nor the compile order."""

import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pinned.hashes import read_pinned_hashes

ROOT = Path(__file__).parents[2]


def run_script(script, *arguments, **environment):
    # Bounds checks would keep LLVM from vectorising.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "0"} | environment
    return json.loads(
        subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=ROOT, env=environment)
    )


@pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="emulates an x86-64 processor"
)
def test_processor_without_avx_gives_pinned_hashes():
    config_ids = [
        "benchmark preset=many",
        "long cma_es",
        "long nsga2",
        "regression preset=strong",
        "robots preset=best",
        "fish_tank preset=schools",
    ]
    script = """
import json, sys
from tests.pinned.hashes import compute_hashes, list_configs
configs = list_configs()
print(json.dumps([compute_hashes(configs[config_id]) for config_id in sys.argv[1:]]))
"""
    hashes = run_script(
        script,
        *config_ids,
        NUMBA_CPU_NAME="generic",
        NPY_DISABLE_CPU_FEATURES="X86_V3 X86_V4",
        OPENBLAS_CORETYPE="Nehalem",
    )
    assert hashes == [read_pinned_hashes()[config_id] for config_id in config_ids]


@pytest.mark.parametrize(
    "first_call",
    [
        "from app.problems.benchmark.functions import evaluate_genomes as f; f(np.ones((1, 2)), 0)",
        "numba.njit(fastmath=True)(lambda x: x**2)(1.5)",  # As a user's own problem may.
    ],
)
def test_sigma_scaling_does_not_depend_on_compile_order(tmp_path, first_call):
    script = f"""
import numba, numpy as np
{first_call}
from app.operators.selection.proportional import _compute_sigma_probabilities as scale
samples = np.random.default_rng(0).random((100, 30))
print(sum(int((scale(row, 1.0, 9.0) != scale.py_func(row, 1.0, 9.0)).any()) for row in samples))
"""
    assert run_script(script, EVOSCOPE_CACHE=str(tmp_path)) == 0


def test_engine_calls_no_numpy_function_that_rounds_by_processor():
    """A stand-in for a processor with AVX-512, on which these functions use other algorithms."""
    pattern = re.compile(
        r"np\.(exp|expm1|log\w*|power|cbrt|tanh?|sinh|cosh|arc\w+|dot|matmul|einsum|linalg\.\w+)\("
    )
    allowed = {
        "formula/program.py",  # Compiled, or applied to a LibmArray.
        "problems/benchmark/functions.py",  # Compiled.
        "representations/delivery_instance.py",  # Applied to a LibmArray.
        "problems/maze/image/pixels.py",  # An import: the config holds the resulting maze.
        # These compute only what is displayed.
        "problems/tsp/legs.py",
        "algorithms/cma_explanation.py",
        "operators/selection/tournament.py",
        "problems/regression/algebra.py",
        "problems/tsp/frame_encoding.py",
        "problems/word_expected_trials.py",
    }
    matching_paths = {
        path.relative_to(ROOT / "app").as_posix()
        for package in ("core", "formula", "representations", "operators", "problems", "algorithms")
        for path in (ROOT / "app" / package).rglob("*.py")
        if pattern.search(path.read_text(encoding="utf-8"))
    }
    assert matching_paths == allowed, "use app.core.portable_math"
