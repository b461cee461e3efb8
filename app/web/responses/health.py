"""The response of the health check."""

from typing import Literal, NotRequired

from app.web.responses import ResponseModel


class ClusterStatus(ResponseModel):
    """The connection to the Dask scheduler."""

    state: Literal["connected", "unreachable", "no_workers"]
    workers: int
    message: str | None


class Health(ResponseModel):
    """The server's state. `problems` is that of the user's problem file, if there is one."""

    status: Literal["ok"]
    warm: bool
    problems: NotRequired[Literal["loading", "loaded", "failed"]]
    cluster: NotRequired[ClusterStatus]
