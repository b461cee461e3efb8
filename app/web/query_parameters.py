"""The query parameters that runs and experiments share."""

from typing import Annotated

from fastapi import Depends, Query

from app.web.dependencies import CurrentUser

WaitSeconds = Annotated[
    float, Query(ge=0, le=60, description="Seconds to wait while it is queued or running.")
]
NameFilter = Annotated[str, Query(max_length=200, description="A substring of the name.")]
PageSize = Annotated[int, Query(ge=1, le=200)]


async def _resolve_owner_filter(
    user: CurrentUser,
    owner: Annotated[str | None, Query(description="For the host: one user's id.")] = None,
) -> str | None:
    return owner if user.role == "host" else user.id


# The owner id to filter a list by, or None for all owners. Only the host can choose it.
OwnerFilter = Annotated[str | None, Depends(_resolve_owner_filter)]
