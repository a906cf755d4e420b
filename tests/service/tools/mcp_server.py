"""A real MCP server that lists two tools a page. As a script it speaks stdio; `Remote` serves it over HTTP."""

import json
import os
from contextlib import contextmanager

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

PAGE = 2


def build(tools):
    """`tools` maps names to functions of the request's context and the arguments."""

    async def list_tools(_, params):
        start = int(params.cursor) if params and params.cursor else 0
        listed = [types.Tool(name=name, input_schema={"type": "object"}) for name in list(tools)[start : start + PAGE]]
        return types.ListToolsResult(tools=listed, next_cursor=str(start + PAGE) if start + PAGE < len(tools) else None)

    async def call_tool(context, params):
        answer = tools[params.name](context, **params.arguments)
        text = answer if isinstance(answer, str) else json.dumps(answer)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    return Server("test", on_list_tools=list_tools, on_call_tool=call_tool)


def caller(context):
    return {"authorization": context.request.headers.get("authorization")}


def denied(_):
    raise MCPError(-32002, "Tool Execution Denied")


class Remote:
    """Records the MCP methods that it is sent. While `status` is set, it answers with that alone."""

    def __init__(self, tools):
        self.methods = []
        self.status = None
        self._app = build(tools).streamable_http_app(stateless_http=True, json_response=True)

    async def __call__(self, scope, receive, send):
        async def recording():
            message = await receive()
            if message.get("body"):
                self.methods.append(json.loads(message["body"])["method"])
            return message

        if self.status and scope["type"] == "http":
            await send({"type": "http.response.start", "status": self.status})
            await send({"type": "http.response.body", "body": b"secret detail"})
        else:
            await self._app(scope, recording, send)

    @classmethod
    @contextmanager
    def serving(cls, tools):
        from tests.service.tools.harness import serving  # The script must start without Strands.

        remote = cls(tools)
        with serving(remote, interface="asgi3") as port:
            remote.url = f"http://127.0.0.1:{port}/mcp"
            yield remote


async def main():
    server = build(
        {
            "process": lambda _: {"id": os.getpid(), "variables": dict(os.environ)},
            "crash": lambda _: os._exit(1),
            "notes.get-text": lambda _, text: text,
        }
    )
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(main)
