"""REST routes with which the host issues, limits and revokes personal tokens."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import StringConstraints

from app.accounts.class_list import MAX_NAME_LENGTH, MAX_NAMES, read_class_list
from app.accounts.users import Quota, User
from app.core.component import ConfigModel, define_setting
from app.core.errors import prefix_field_path
from app.core.problem import Json
from app.runs import repository
from app.web.dependencies import AppDatabase, AppExperiments, AppJobs, AppUsage, AppUsers, CurrentUser
from app.web.request_parsing import ThreadedRoute, parse_upload
from app.web.responses import JsonResponse
from app.web.responses.accounts import ClassList, IssuedTokens, TokenHolders, UserResponse
from app.web.routes.files import FILE_BODY

UserName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)]


async def _require_host(user: CurrentUser) -> None:
    if user.role != "host":
        raise HTTPException(403, "Only the host manages tokens.")


async def _get_token_holder(person_id: str, users: AppUsers) -> User:
    user = users.by_id.get(person_id)
    if user is None or user.role != "member":
        raise HTTPException(404, "There is no token with this id.")
    return user


router = APIRouter(
    prefix="/api/tokens", tags=["access"], dependencies=[Depends(_require_host)], route_class=ThreadedRoute
)
TokenOwner = Annotated[User, Depends(_get_token_holder)]


class IssueTokensRequest(ConfigModel):
    help_text = "The users to issue tokens to."
    names: list[UserName] = define_setting(
        ..., "Names", "One for each token.", min_length=1, max_length=MAX_NAMES
    )
    quota: Quota = define_setting(Quota(), "Quota", "What each may use.")


class UpdateTokenRequest(ConfigModel):
    help_text = "Changes to a token. Omitted fields are unchanged."
    name: UserName | None = define_setting(None, "Name", "Whose token it is.")
    quota: Json = define_setting({}, "Quota", "The parts of the quota that change.")


@router.post("", status_code=201, response_model=IssuedTokens)
async def issue_tokens(issue_request: IssueTokensRequest, users: AppUsers) -> JsonResponse:
    """Issue a token for each of `names`. No later response contains the tokens."""
    issued = await users.issue_tokens(issue_request.names, "member", issue_request.quota)
    return JsonResponse({"items": [user.to_json() | {"token": token} for user, token in issued]}, 201)


@router.post("/class-list", openapi_extra={"requestBody": FILE_BODY}, response_model=ClassList)
async def import_class_list(request: Request) -> JsonResponse:
    """Read the names in the file in the body, and issue nothing. Query parameters override its `choices`."""
    result = await parse_upload(request, read_class_list, await request.body(), dict(request.query_params))
    return JsonResponse(result.problem | {"notes": result.notes, "choices": result.choices})


@router.get("", response_model=TokenHolders)
async def list_tokens(database: AppDatabase, users: AppUsers, usage: AppUsage) -> JsonResponse:
    """List current and former token holders, with their quota, the seconds `spent` and the runs `stored`."""
    await usage.measure_members()
    run_counts = await database.run_transaction(repository.count_stored_runs_by_owner)
    members = [user for user in users.by_id.values() if user.role == "member"]
    return JsonResponse(
        {"items": [user.to_json() | {"stored": run_counts.get(user.id, 0)} for user in members]}
    )


@router.patch("/{person_id}", response_model=UserResponse)
async def update_token(changes: UpdateTokenRequest, user: TokenOwner, users: AppUsers) -> JsonResponse:
    """Rename a token, or change its quota."""
    with prefix_field_path("quota"):
        quota = Quota.model_validate(user.to_json()["quota"] | changes.quota)
    await users.update_user(user, changes.name or user.name, quota)
    return JsonResponse(user.to_json())


@router.delete("/{person_id}", response_model=UserResponse)
async def revoke_token(
    user: TokenOwner, jobs: AppJobs, experiments: AppExperiments, users: AppUsers
) -> JsonResponse:
    """Revoke a token. Its runs are paused and their links revoked; the host can still read them."""
    await users.revoke_token(user)
    await jobs.links.revoke_links(owner=user.id)
    await experiments.links.revoke_links(owner=user.id)
    return JsonResponse(user.to_json())
