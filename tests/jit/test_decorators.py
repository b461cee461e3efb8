import os
import subprocess
import sys

import pytest

from app.jit.decorators import inlined, kernel
from app.jit.elementwise import elementwise


@inlined
def _double_value(number):
    return 2 * number


@inlined
def _quadruple_value(number):
    return _double_value(_double_value(number))


def test_nested_helpers_are_linked_into_their_caller():
    @kernel
    def compute_total(number):
        return _quadruple_value(number) + _quadruple_value(1) + _double_value(3)

    assert compute_total(10) == 50


@pytest.mark.parametrize(
    "callee_source",
    [
        "@kernel\ndef f(): return {number}",
        "NUMBER = {number}\n@inlined\ndef f(): return NUMBER",
        "import enum\nclass Code(enum.IntEnum): A = {number}\n@kernel\ndef f(): return Code.A.value",
        "import numpy\nTABLE = numpy.array([{number}])\n@kernel\ndef f(): return TABLE[0]",
    ],
)
def test_editing_a_callee_in_another_file_recompiles_its_cached_caller(tmp_path, callee_source):
    header = "from app.jit.decorators import inlined, kernel\n"
    (tmp_path / "caller.py").write_text(f"{header}from callee import f\n@kernel\ndef g(): return f()\n")

    def run_caller(number):
        (tmp_path / "callee.py").write_text(header + callee_source.format(number=number))
        script = "from caller import g; print(g(), len(g.stats.cache_hits))"
        environment = os.environ | {"EVOSCOPE_CACHE": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path, env=environment).split()

    assert [run_caller(1), run_caller(1), run_caller(2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]


@pytest.mark.parametrize("decorator", [kernel, elementwise])
@pytest.mark.parametrize("options", [{"fastmath": True}, {"fastmath": {"contract"}}, {"parallel": True}])
def test_options_that_reorder_arithmetic_are_rejected(decorator, options):
    with pytest.raises(ValueError, match="depend on the processor"):
        decorator(**options)


def test_closures_cached_by_different_processes_load_together(tmp_path):
    script = """
import sys, numba
settings = dict(vars(numba.config))
from app.jit.decorators import kernel
def create_kernel(number):
    return kernel(lambda: number)
print(*[create_kernel(int(argument))() for argument in sys.argv[1:]])
assert settings == vars(numba.config)
"""
    for numbers in (["1"], ["2"], ["1", "2"]):
        environment = os.environ | {"EVOSCOPE_CACHE": str(tmp_path)}
        output = subprocess.check_output([sys.executable, "-c", script, *numbers], env=environment, text=True)
        assert output.split() == numbers
