"""A web site on loopback that records what it is asked for."""

import asyncio
import gzip
from contextlib import contextmanager

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response, StreamingResponse

from tests.service.tools.harness import serving


async def echo(request):
    body = (await request.body()).decode()
    return JSONResponse({"method": request.method, "headers": dict(request.headers), "body": body})


def redirect(request):
    return RedirectResponse(request.query_params.get("to", "/redirect"), int(request.query_params.get("status", 302)))


def page(request):
    return HTMLResponse(request.query_params["html"], int(request.query_params.get("status", 200)))


def zipped(_):
    return Response(gzip.compress(b"a" * 20_000_000, 1), headers={"content-encoding": "gzip"})


def drip(request):
    async def chunks():
        while True:
            yield b"a" * int(request.query_params["size"])
            await asyncio.sleep(0.05)

    return StreamingResponse(chunks(), media_type="text/html")


class Site:
    def __init__(self):
        self.requests = []
        self._app = Starlette()
        for endpoint in (echo, redirect, page, zipped, drip):
            self._app.add_route(f"/{endpoint.__name__}", endpoint, ["GET", "POST"])

    async def __call__(self, scope, receive, send):
        if "path" in scope:
            self.requests.append(scope["path"])
        await self._app(scope, receive, send)


@contextmanager
def run_site(**options):
    site = Site()
    with serving(site, interface="asgi3", **options) as site.port:
        site.url = f"http://127.0.0.1:{site.port}"
        yield site
