import os
import subprocess
import sys

import numba
import numpy as np

from app.jit.decorators import kernel


@numba.njit
def create_users_vector(length):
    return np.full(length, 2, np.int16)


@kernel
def read_last_item(length):
    return create_users_vector(length)[-1]


def test_code_first_compiled_inside_a_kernel_still_works_for_users():
    assert read_last_item(3) == 2
    assert create_users_vector(3).tolist() == [2, 2, 2]
    assert numba.njit(lambda length: np.full(length, 2, np.int16))(1).tolist() == [2]
    assert numba.cfunc("int64(int64)")(lambda number: number + 1).ctypes(1) == 2


def test_callee_loaded_while_its_caller_compiles_can_be_called_from_python(tmp_path):
    script = """
import sys
from app.jit.decorators import kernel
@kernel
def add_one(number):
    return number + 1
@kernel
def double_successor(number):
    return 2 * add_one(number)
if sys.argv[1] == "caller":
    assert double_successor(1) == 4 and add_one.stats.cache_hits
assert add_one(2) == 3
"""
    for first_call in ("callee", "caller"):
        environment = os.environ | {"EVOSCOPE_CACHE": str(tmp_path)}
        subprocess.run([sys.executable, "-c", script, first_call], env=environment, check=True, timeout=180)
