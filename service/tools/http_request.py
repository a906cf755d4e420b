"""The `http_request` tool."""

import asyncio
import socket
import zlib
from contextlib import aclosing, suppress
from functools import cache
from typing import Any, Literal

import httpx
from strands import tool

from service.tools.allowed_hosts import AllowedHosts
from service.tools.results import ToolError
from service.tools.turn_context import current_turn
from zonespec.tool_entries import HttpRequestConfiguration

MAX_REDIRECTS = 5
# These frame the request, so the model may not set them.
OWN_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "accept-encoding", "upgrade"}

tls_context = cache(httpx.create_ssl_context)


@tool
async def http_request(
    url: str,
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] = "GET",
    headers: dict[str, str] | None = None,
    body: str = "",
) -> dict[str, Any]:
    """Send an HTTP request and return the response's status and text.

    Args:
        url: A whole URL, starting with https://.
        method: The HTTP method.
        headers: Request headers.
        body: The request's body, as text.
    """
    config = current_turn().agent.config.http_request_configuration
    given = {name: value for name, value in (headers or {}).items() if name.lower() not in OWN_HEADERS}
    try:
        async with asyncio.timeout(config.timeout_seconds):
            return await _follow(config, url, method, given, body)
    except TimeoutError as error:
        message = f"There was no whole answer in {config.timeout_seconds:g} seconds, so nothing was read."
        raise ToolError("REQUEST_FAILED", message) from error
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
        raise ToolError("REQUEST_FAILED", f"Nothing was read: {str(error) or type(error).__name__}") from error


async def _follow(
    config: HttpRequestConfiguration, address: str, method: str, headers: dict[str, str], body: str
) -> dict[str, Any]:
    allowed = AllowedHosts(config.allowed_hosts)
    url = allowed.check_url(address)
    for _ in range(MAX_REDIRECTS + 1):
        # No pool: it would be keyed by address, and lend one host's verified connection to another.
        async with httpx.AsyncHTTPTransport(verify=tls_context()) as transport:
            request = httpx.Request(method, url, headers=headers, content=body)
            async with aclosing(await _send(transport, allowed, request)) as response:
                if not response.has_redirect_location:
                    return {"url": str(url), **await _read(response, config.max_bytes)}
        target = allowed.check_url(str(url.join(response.headers["location"])))
        if (target.scheme, target.netloc) != (url.scheme, url.netloc):
            headers = {}
        if response.status_code not in (307, 308) and method != "HEAD":
            method, body = "GET", ""
        url = target
    raise ToolError("REQUEST_FAILED", f"Nothing was read: there were more than {MAX_REDIRECTS} redirects.")


async def _send(transport: httpx.AsyncHTTPTransport, allowed: AllowedHosts, request: httpx.Request) -> httpx.Response:
    """Connect to the very addresses that were checked, since a second look-up could answer differently."""
    url, host = request.url, request.url.raw_host.decode()
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    for address in addresses:
        allowed.check_address(url, address)
    request.headers["Accept-Encoding"] = "gzip"
    request.headers.setdefault("User-Agent", "agentzone")
    request.extensions = {"sni_hostname": host, "timeout": {"connect": 5}}
    for address in addresses[:-1]:
        request.url = url.copy_with(host=address)
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return await transport.handle_async_request(request)
    request.url = url.copy_with(host=addresses[-1])
    return await transport.handle_async_request(request)


async def _read(response: httpx.Response, limit: int) -> dict[str, Any]:
    # httpx would inflate each chunk whole, however large it grows.
    gzip = zlib.decompressobj(wbits=31) if response.headers.get("content-encoding") == "gzip" else None
    content = bytearray()
    async for chunk in response.aiter_raw():
        content += gzip.decompress(chunk, limit + 1 - len(content)) if gzip else chunk
        if len(content) > limit or (gzip and gzip.eof):
            break
    text = content[:limit].decode(response.encoding or "utf-8", errors="replace")
    return {
        "status": response.status_code,
        "contentType": response.headers.get("content-type", ""),
        "body": "[not text]" if "\0" in text else text,
        "truncated": len(content) > limit,
    }
