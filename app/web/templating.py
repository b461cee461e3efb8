"""Renders the HTML templates."""

from typing import Any

from fastapi import Request, Response
from fastapi.templating import Jinja2Templates

from app.assets import TEMPLATE_DIRECTORY

templates = Jinja2Templates(TEMPLATE_DIRECTORY)


def render_page(request: Request, name: str, status: int = 200, **context: Any) -> Response:
    """Render the template `name` with `context` and the user of `request`, as a response with `status`."""
    root = request.scope.get("app_root_path", request.scope.get("root_path", ""))
    shared_context = {"root": root, "user": getattr(request.state, "user", None)}
    return templates.TemplateResponse(request, f"{name}.html", shared_context | context, status)
