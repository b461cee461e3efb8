"""Responses about users and their tokens."""

from app.accounts.users import Quota, Role
from app.web.responses import ResponseModel
from app.web.responses.imports import ImportChoice


class UserDetails(ResponseModel):
    """A user, who has `spent` a number of seconds of computing."""

    id: str
    name: str
    role: Role
    created: str
    spent: float
    stored_bytes: int
    revoked: bool


class UserResponse(UserDetails):
    """Any user. The host has no quota."""

    quota: Quota | None


class IssuedToken(UserDetails):
    """A new user, with their token."""

    quota: Quota
    token: str


class IssuedTokens(ResponseModel):
    """The new users, in the order of the requested names."""

    items: list[IssuedToken]


class ClassList(ResponseModel):
    """The names in a file, with `notes` on how it was read."""

    names: list[str]
    notes: list[str]
    choices: list[ImportChoice]


class TokenHolder(UserDetails):
    """A user, with their number of `stored` runs."""

    quota: Quota
    stored: int


class TokenHolders(ResponseModel):
    """Every user who has or had a token."""

    items: list[TokenHolder]
