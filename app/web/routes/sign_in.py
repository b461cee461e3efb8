"""REST routes that sign in and out, and that identify the user and the server."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from app.accounts.key_proof import PROOF_HEADER, PROOF_PATH, compute_key_proof
from app.core.component import ConfigModel
from app.storage.key_file import read_key
from app.web.dependencies import AppJobs, AppUsage, CurrentUser
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.accounts import UserResponse

router = APIRouter(tags=["access"], route_class=ThreadedRoute)


class SignInRequest(ConfigModel):
    help_text = "The host's key, or a personal token."
    key: str


@router.post("/api/sign-in", status_code=204)
async def sign_in(credentials: SignInRequest, request: Request) -> Response:
    """Exchange the key or a token for a cookie."""
    response = Response(status_code=204)
    if not request.app.state.authenticator.sign_in(request, response, credentials.key.strip()):
        raise HTTPException(401, "That is not this server's key, nor a valid token.")
    return response


@router.delete("/api/sign-in", status_code=204)
async def sign_out(request: Request) -> Response:
    """Clear the cookie."""
    response = Response(status_code=204)
    request.app.state.authenticator.sign_out(request, response)
    return response


@router.get("/api/me", response_model=UserResponse)
async def get_current_user(user: CurrentUser, usage: AppUsage) -> JsonResponse:
    """Return the authenticated user, with their quota and usage."""
    await usage.measure_stored_bytes(user)
    return JsonResponse(user.to_json())


@router.get(PROOF_PATH, status_code=204, include_in_schema=False)
def get_key_proof(
    challenge: Annotated[str, Query(pattern="^[0-9a-f]{32}$")], request: Request, jobs: AppJobs
) -> Response:
    """Prove to the command line, by answering its `challenge`, that this server has the data directory's key."""
    key, address = request.app.state.authenticator.key, request.scope.get("server")
    # A proof would let anyone test guesses offline, and a key chosen in EVOSCOPE_KEY may be guessable.
    if address is None or key != read_key(jobs.services.settings.data):
        return Response(status_code=204)
    return Response(status_code=204, headers={PROOF_HEADER: compute_key_proof(key, challenge, address)})
