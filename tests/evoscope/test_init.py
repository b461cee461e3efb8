import subprocess
import sys

import pytest

import app.own
import evoscope as evo


def run_python(directory, source):
    return subprocess.run([sys.executable, "-c", source], cwd=directory, capture_output=True, text=True)


def test_import_loads_no_dependency(tmp_path):
    source = """
import sys
before = set(sys.modules)
import evoscope
print({name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert run_python(tmp_path, source).stdout == "{'evoscope'}\n"


def test_solve_changes_no_global_state(tmp_path):
    source = """
import gc, logging, os, signal, sys, warnings
import numba, numpy as np

def read_state():
    numba_config = {name: value for name, value in vars(numba.config).items() if name.isupper()}
    loggers = logging.root.handlers[:], logging.root.level
    hooks = signal.getsignal(signal.SIGINT), sys.excepthook, sys.stdout, sys.stderr
    return dict(os.environ), sys.path[:], numba_config, np.geterr(), loggers, hooks, gc.get_freeze_count()

before = read_state()
import evoscope
evoscope.solve({"kind": "onemax"})
assert read_state() == before
print(os.listdir())
"""
    process = run_python(tmp_path, source)
    assert (process.stdout, process.stderr) == ("[]\n", "")


@pytest.mark.parametrize("path", ["app.py", "app/__init__.py"])
@pytest.mark.parametrize("source", ["import evoscope", "import app, evoscope"])
def test_users_app_module_is_named(tmp_path, path, source):
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text("print('executed')")
    process = run_python(tmp_path, source)
    assert "ImportError: Name clash" in process.stderr
    assert f"{path}. Rename that module" in process.stderr
    assert ("executed" in process.stdout) == ("import app" in source)


def test_directory_named_app_is_no_clash(tmp_path):
    (tmp_path / "app").mkdir()
    assert run_python(tmp_path, "import evoscope").returncode == 0


def test_every_name_resolves():
    assert all(getattr(evo, name) for name in evo.__all__)
    assert all(getattr(evo, name) is getattr(app.own, name) for name in app.own.__all__)
    with pytest.raises(AttributeError, match="no attribute 'slove'"):
        _ = evo.slove
