"""The console, the API's pages and the embed's script. They need no key.

Every link in them is relative, so that a proxy can serve Tagloom under a path prefix.
"""

from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.openapi.docs import get_swagger_ui_html
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

router = APIRouter(include_in_schema=False)

_APP = Path(__file__).parents[2]
_FILES = StaticFiles(directory=_APP / "console")
_EMBED = (_APP / "embed.js").read_bytes()
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@router.get("/")
async def console(request: Request) -> Response:
    return await console_file(request, "index.html")


@router.get("/console/{path:path}")
async def console_file(request: Request, path: str) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response


@router.get("/docs")
async def api_pages() -> Response:
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="Tagloom's API",
        swagger_js_url="static-offline-docs/swagger-ui-bundle.js",
        swagger_css_url="static-offline-docs/swagger-ui.css",
        swagger_favicon_url="console/logo.svg",
        swagger_ui_parameters={"validatorUrl": None},
    )


@router.get("/embed.js")
async def embed_script() -> Response:
    return Response(_EMBED, media_type="text/javascript", headers={"Cache-Control": "public, max-age=3600"})
