"""What anyone may fetch: the API's documentation, and the script for publishers. None of it uses another host."""

from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

from litestar import Request, Router, get
from litestar.datastructures import CacheControlHeader
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.response import File
from litestar.static_files import create_static_files_router

from novinka.api import limits
from novinka.api.endpoint import refusals

_STATIC = Path(__file__).parent / "static"
_POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
_ABOUT = f"""News that is relevant, and new to each reader.

Make a key with `novinka keys create`, and press **Authorize**. A body may hold {limits.SECRET.body:,} bytes and
{limits.SECRET.rows:,} rows; with a publishable key, {limits.PUBLISHABLE.body:,} and {limits.PUBLISHABLE.rows}."""


def openapi_config() -> OpenAPIConfig:
    schemes: dict[str, Any] = {
        "secret": SecurityScheme("http", "May do everything. Keep it on your servers.", scheme="bearer"),
        "publishable": SecurityScheme("http", "For one visitor, from the key's own origins.", scheme="bearer"),
    }
    return OpenAPIConfig(
        "Novinka",
        version("novinka"),
        description=_ABOUT,
        components=Components(responses=refusals(), security_schemes=schemes),
        render_plugins=[JsonRenderPlugin()],  # the others load from CDNs
    )


@get("/openapi.json")
async def document(request: Request[Any, Any, Any]) -> dict[str, Any]:
    return request.app.openapi_schema.to_schema()


@get("/docs", response_headers={"Content-Security-Policy": _POLICY})
async def docs() -> File:
    return _file("docs.html", "text/html")


@get("/docs.js")
async def docs_script() -> File:
    return _file("docs.js", "text/javascript")


@get("/read-next.js", cache_control=CacheControlHeader(max_age=3600, public=True))
async def read_next_script() -> File:
    return _file("read-next.js", "text/javascript")


def public() -> Router:
    folder = distribution("swagger-ui-py").locate_file("swagger_ui/static")  # only its files are wanted
    swagger = create_static_files_router("/swagger-ui", [str(folder)])
    return Router("/", route_handlers=[document, docs, docs_script, read_next_script, swagger], include_in_schema=False)


def _file(name: str, media_type: str) -> File:
    return File(_STATIC / name, media_type=media_type, content_disposition_type="inline", filename=name)
