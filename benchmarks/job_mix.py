"""The job mix that the crash test and the soak test share."""

from typing import Any

from tests.support.server import Server

type Json = dict[str, Any]

RUN_CONFIG = {"problem": {"kind": "onemax", "length": 400}, "algorithm": {"population": 60}}
_TRIAL_CONFIG = RUN_CONFIG | {"stop": {"generations": 50}}
DESIGNS: list[Json] = [
    {"variants": {str(n): RUN_CONFIG | {"stop": {"generations": n}} for n in (50, 150)}, "repeats": 6},
    {
        "base": {"stop": {"generations": 50}},
        "suite": {str(n): {"problem": {"kind": "onemax", "length": n}} for n in (200, 400)},
        "variants": {str(n): {"algorithm": {"population": n}} for n in (20, 60)},
        "repeats": 3,
    },
    {
        "base": _TRIAL_CONFIG,
        "search": {
            "settings": [{"setting": "algorithm.population", "low": 10, "high": 60}],
            "candidates": 4,
            "confirmation_repeats": 3,
        },
        "repeats": 6,
    },
]
ASSIGNMENT = {
    "title": "OneMax",
    "problem": RUN_CONFIG["problem"],
    "max_evaluations": 6000,
    "seeds": [1, 2, 3],
    "allow": ["external"],
}


def list_preset_configs(server: Server) -> list[Json]:
    """Return a run config for each preset of each problem of `server` that needs no ratings."""
    return [
        {"problem": {"kind": problem["kind"]}, "preset": preset["name"]}
        for problem in server.get("/api/problems")
        for preset in problem["presets"]
        if problem["kind"] != "biomorphs"
    ]


def create_assignment(server: Server) -> str:
    """Create `ASSIGNMENT` on `server`, and return the API path of its submissions."""
    return f"/api/assignments/{server.request_json('POST', '/api/assignments', ASSIGNMENT)['id']}/submissions"
