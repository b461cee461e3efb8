"""REST routes that create, limit and revoke the links to embedded lesson steps."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from starlette.requests import HTTPConnection

from app.core.component import ConfigModel, define_setting
from app.core.problem import Json
from app.lessons.catalog import find_lesson
from app.lessons.embeds import Embed, EmbedRegistry
from app.settings import Settings
from app.web.dependencies import AppSettings, AppUsers, CurrentUser, RootPath
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.embeds import EmbedList, EmbedResponse
from app.web.routes.lessons import load_lesson_with_step

router = APIRouter(prefix="/api/embeds", tags=["sharing"], route_class=ThreadedRoute)


class EmbedQuotaRequest(ConfigModel):
    help_text = "The quota of an embedded step."
    seconds: float = define_setting(
        3600, "Computing time", "For all its readers together.", ge=0, le=10**9, unit="s"
    )


class CreateEmbedRequest(EmbedQuotaRequest):
    help_text = "The lesson step to embed."
    lesson: str = define_setting(..., "Lesson", "The name in its address.", max_length=255)
    step: int = define_setting(..., "Step", "Its number, from 1.", ge=1, le=10**6)


async def _get_embeds(connection: HTTPConnection) -> EmbedRegistry:
    embeds: EmbedRegistry = connection.app.state.embeds
    return embeds


AppEmbeds = Annotated[EmbedRegistry, Depends(_get_embeds)]


async def _get_owned_embed(embed_id: str, embeds: AppEmbeds, user: CurrentUser) -> Embed:
    for embed in embeds.list_embeds(user):
        if embed.reader.id == embed_id:
            return embed
    raise HTTPException(404, "There is no embed with this id.")


OwnedEmbed = Annotated[Embed, Depends(_get_owned_embed)]


@router.post("", response_model=EmbedResponse)
async def create_embed(
    body: CreateEmbedRequest, embeds: AppEmbeds, user: CurrentUser, settings: AppSettings, root: RootPath
) -> JsonResponse:
    """Create a link that other sites may frame, or return your existing one for that step."""
    lesson = await load_lesson_with_step(settings, body.lesson, body.step)
    embed = await embeds.create_embed(user, body.lesson, lesson, body.step, body.seconds)
    return JsonResponse(await _serialize_embed(embed, settings, root))


@router.get("", response_model=EmbedList)
async def list_embeds(
    embeds: AppEmbeds, user: CurrentUser, settings: AppSettings, root: RootPath
) -> JsonResponse:
    """List your embeds. The host gets everyone's."""
    return JsonResponse(
        {"items": [await _serialize_embed(embed, settings, root) for embed in embeds.list_embeds(user)]}
    )


@router.patch("/{embed_id}", response_model=EmbedResponse)
async def update_embed(
    body: EmbedQuotaRequest, embed: OwnedEmbed, users: AppUsers, settings: AppSettings, root: RootPath
) -> JsonResponse:
    """Change the embed's quota."""
    assert embed.reader.quota
    if body.model_fields_set:
        quota = embed.reader.quota.model_copy(update={"seconds": body.seconds})
        await users.update_user(embed.reader, embed.reader.name, quota)
    return JsonResponse(await _serialize_embed(embed, settings, root))


@router.delete("/{embed_id}", status_code=204)
async def revoke_embed(embed: OwnedEmbed, embeds: AppEmbeds) -> Response:
    """Revoke the link permanently, and delete its readers' runs."""
    await embeds.revoke_embed(embed)
    return Response(status_code=204)


async def _serialize_embed(embed: Embed, settings: Settings, root: str) -> Json:
    assert embed.reader.quota
    return {
        "id": embed.reader.id,
        "url": f"{root}/embed/{embed.secret}",
        "owner": embed.owner.id,
        "lesson": embed.lesson_name,
        "step": embed.find_step_number(await asyncio.to_thread(find_lesson, settings, embed.lesson_name)),
        "title": embed.step_title,
        "seconds": embed.reader.quota.seconds,
        "spent": embed.reader.spent,
    }
