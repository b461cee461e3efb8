import subprocess
import sys
import time

import pytest

from app.jit.clock import count_blocked_time, read_computing_time, read_elapsed_time

BUSY_CHILD = "import time\nwhile time.process_time() < 0.4: pass"


def measure_own_code(function, *args):
    """Return the computing time and the elapsed time of `function(*args)`."""
    count_blocked_time(True)
    try:
        start, elapsed_start = read_computing_time(), read_elapsed_time()
        function(*args)
        return read_computing_time() - start, read_elapsed_time() - elapsed_start
    finally:
        count_blocked_time(False)


def test_sleep_counts_only_in_own_code():
    count_blocked_time(False)
    start = read_computing_time()
    time.sleep(0.3)
    assert read_computing_time() - start < 0.1
    seconds, elapsed = measure_own_code(time.sleep, 0.5)
    assert 0.2 < seconds < elapsed + 0.06


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports no processor time for children")
def test_subprocess_of_own_code_counts_once():
    seconds, elapsed = measure_own_code(subprocess.run, [sys.executable, "-c", BUSY_CHILD])
    assert 0.38 < seconds < elapsed + 0.1
