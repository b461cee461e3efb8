"""One HTML file that replays a run with no server: the site's own modules and styles, and a recording."""

import base64
import hashlib
import posixpath
import re

import orjson
from markupsafe import Markup

from app.assets import STATIC_DIRECTORY
from app.own.adapter import get_view_name
from app.runs.models import Run
from app.web.templating import templates

_RECORDING_MODULE = "pages/recording.js"
_IMPORT_PATTERN = re.compile(r'^(import [^;"]*|export [^;"]* from )"(\.[^"]+)";', re.MULTILINE)


def render_standalone_page(run: Run, recording: bytes, entry_module: str = _RECORDING_MODULE) -> str:
    """Return the page of `run`, in which `entry_module` plays the JSON `recording`."""
    imports = orjson.dumps({"imports": build_import_map(get_view_name(run.kind), entry_module)})
    return templates.get_template("recording.html").render(
        title=run.name or run.title,
        entry=_to_data_url("text/javascript", f'import "evoscope/{entry_module}";'),
        import_map=Markup(imports.decode()),
        import_map_hash=base64.b64encode(hashlib.sha256(imports).digest()).decode(),
        # In JSON, "<" occurs only within strings, where its escape means the same and cannot end the element.
        recording=Markup(recording.replace(b"<", b"\\u003c").decode()),
        icons=Markup(_read_static_file("icons.svg")),
        inlined=lambda kind, path: _to_data_url(kind, _read_static_file(path)),
    )


def build_import_map(kind: str, entry_module: str = _RECORDING_MODULE) -> dict[str, str]:
    """Return data URLs by module name for `entry_module`, the views `kind` and `front`, and their transitive imports.

    Relative imports are rewritten to those names, since they do not resolve within a data URL.
    """
    urls_by_module, pending_paths = dict[str, str](), [entry_module, f"views/{kind}.js", "views/front.js"]

    def rewrite_import(match: re.Match[str]) -> str:
        pending_paths.append(posixpath.normpath(posixpath.join(posixpath.dirname(path), match[2])))
        return f'{match[1]}"evoscope/{pending_paths[-1]}";'

    while pending_paths:
        if f"evoscope/{(path := pending_paths.pop())}" not in urls_by_module:
            source = _IMPORT_PATTERN.sub(rewrite_import, _read_static_file(f"js/{path}"))
            source = source.replace("import(`../../views/", "import(`evoscope/views/").replace(
                "static/icons.svg#", "#"
            )
            urls_by_module[f"evoscope/{path}"] = _to_data_url("text/javascript", source)
    return urls_by_module


def _read_static_file(path: str) -> str:
    return (STATIC_DIRECTORY / path).read_text(encoding="utf-8")


def _to_data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{base64.b64encode(text.encode()).decode()}"
