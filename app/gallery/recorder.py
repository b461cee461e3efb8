"""Writing the recording of a showcase run."""

import orjson

from app.engine.serialization import encode_json
from app.gallery.recording import RECORDING_DIRECTORY, Recording, compute_run_hash, get_poster_generation
from app.gallery.showcase import build_showcase_config, run_sample
from app.jit.signatures import list_requested_signatures
from app.problems import PROBLEMS

STEP_COUNT = 2  # The generations after the first frame whose kernels are recorded.


def run_poster(kind: str) -> bytes:
    """Return the poster's frame for problem `kind`, and leave the kernels that its recording lists in the cache."""
    problem = PROBLEMS.built_in[kind]
    run_sample(build_showcase_config(problem), STEP_COUNT)
    return encode_json(run_sample(build_showcase_config(problem), get_poster_generation(problem)))


def record_showcase(kind: str, frame: bytes) -> None:
    """Write the recording of problem `kind`, with the poster `frame`.

    This needs a new process and a filled cache. It then loads exactly the kernels that the run calls from Python.
    """
    problem = PROBLEMS.built_in[kind]
    run_sample(build_showcase_config(problem), 0)
    first_frame_kernels = list_requested_signatures()
    run_sample(build_showcase_config(problem), STEP_COUNT)
    recording = Recording(
        run_hash=compute_run_hash(problem),
        first_frame_kernels=first_frame_kernels,
        step_kernels=list_requested_signatures()[len(first_frame_kernels) :],
        frame=orjson.loads(frame),
    )
    lines = [b'"%b":%b' % (key.encode(), encode_json(value)) for key, value in recording.items()]
    (RECORDING_DIRECTORY / f"{kind}.json").write_bytes(b"{\n%b\n}\n" % b",\n".join(lines))
