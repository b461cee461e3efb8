import os
import signal

import pytest

os.environ["MPLBACKEND"] = "agg"  # No window opens on a developer's desktop.


@pytest.fixture(autouse=True)
def default_interrupt_handler():
    """Handle SIGINT as a terminal's process does. A shell's background job inherits it as ignored."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous_handler)
