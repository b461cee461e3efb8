"""The subprocess of `run_peer`: read a pickled call from stdin, and write its result to the file in `argv[1]`."""

import pickle
import sys
from pathlib import Path

if __name__ == "__main__":
    function, args, kwargs = pickle.load(sys.stdin.buffer)
    Path(sys.argv[1]).write_bytes(pickle.dumps(function(*args, **kwargs)))
