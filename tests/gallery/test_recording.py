import pkgutil

import orjson
import pytest

from app.engine.serialization import encode_json
from app.gallery.recorder import STEP_COUNT
from app.gallery.recording import RECORDING_DIRECTORY, compute_run_hash, read_recording
from app.gallery.showcase import build_showcase_config, run_sample
from app.jit.signatures import compile_signature
from app.problems import PROBLEMS


def list_key_paths(value, path=""):
    """Return the paths of the nested objects' keys in the JSON `value`, without entering lists."""
    items = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(list_key_paths(item, f"{path}.{key}") for key, item in items))


def test_recordings_are_those_of_the_built_in_problems():
    kinds = {path.stem for path in RECORDING_DIRECTORY.iterdir()}
    assert kinds == set(PROBLEMS.built_in), "run `python -m app.gallery KIND`, or delete the unused file"


@pytest.mark.parametrize("kind", PROBLEMS.built_in)
def test_recording_is_current(kind):
    problem, recording = PROBLEMS.built_in[kind], read_recording(kind)
    hint = f"run `python -m app.gallery {kind}`"
    assert recording["run_hash"] == compute_run_hash(problem), hint
    config = build_showcase_config(problem)
    frame = run_sample(config, STEP_COUNT)
    if recording["frame"]["generation"] == 0:  # The first frame can lack keys.
        frame = run_sample(config, 0)
    assert list_key_paths(orjson.loads(encode_json(frame))) == list_key_paths(recording["frame"]), hint
    for signature in recording["first_frame_kernels"] + recording["step_kernels"]:
        overloads = pkgutil.resolve_name(signature[0]).overloads
        count = len(overloads)
        compile_signature(signature)
        assert len(overloads) == count, f"the run does not call {signature}; {hint}"
