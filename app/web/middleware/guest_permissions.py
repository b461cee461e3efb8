"""The allowlist of routes that a guest may call, apart from those under /api/join."""

import re

_RUN_PATH = "runs/[0-9a-f]{12}"
_ALWAYS_ALLOWED = re.compile(r"GET /(api/me|lesson-images/\w+)")
# A run's routes check its owner, so a guest can access only their own runs.
_ALLOWED_WITH_GUEST_RUNS = re.compile(
    "|".join(
        (
            f"GET /(|new|runs|compare|{_RUN_PATH})",
            r"GET /api/(schema|runs|problems|problems/\w+/poster)",
            rf"GET /api/{_RUN_PATH}(|/history|/front|/diagnosis|/export/\w+|/generations/\d+(|/frame|/individuals/\d+))",
            "POST /api/(preview|runs)",
            f"POST /api/{_RUN_PATH}/(pause|resume|step|choices|evaluations|stop|cancel|continue|forks|forks/preview)",
            f"(PATCH|DELETE) /api/{_RUN_PATH}",
            f"WEBSOCKET /api/{_RUN_PATH}/stream",
        )
    )
)


def is_allowed_for_guest(method: str, path: str, *, guest_runs: bool) -> bool:
    request = f"{method} {path}"
    return bool(
        _ALWAYS_ALLOWED.fullmatch(request) or (guest_runs and _ALLOWED_WITH_GUEST_RUNS.fullmatch(request))
    )
