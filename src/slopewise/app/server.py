"""Serve the page, and a socket for each tab, to the holder of a token on this machine alone."""

import asyncio
import contextlib
import json
import secrets
import socket
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

import jinja2
import uvicorn
from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

import slopewise as sw
from slopewise.app.jobs import JOBS, READING, Flag
from slopewise.app.tab import MOST_BYTES, Tab
from slopewise.typing import Example

_HOST = "127.0.0.1"


def serve(file: str | None, port: int, announce: Callable[[str], None], as_flag: Flag) -> None:
    """Run until interrupted. ``announce`` is given the address once it answers."""
    if file is not None:
        sw.read(file)  # One that is absent is refused here, in the terminal.
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0].lower()
        raise sw.SlopewiseError(f"Port {port} cannot be used: {reason}. Choose another.") from None
    host, token = f"{_HOST}:{listener.getsockname()[1]}", secrets.token_urlsafe(24)
    # Matplotlib's settings belong to the process, so one thread does all the work.
    with listener, ThreadPoolExecutor(1) as worker, contextlib.suppress(KeyboardInterrupt):
        app = _guarded(_application(file, host, worker, as_flag), host, token)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws_max_size=MOST_BYTES,
            ws_per_message_deflate=False,
            lifespan="off",
        )
        announce(f"http://{host}/?token={token}")
        uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, host: str, token: str) -> ASGIApp:
    """Another site can reach this port through a browser, but cannot forge these three."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        asked = HTTPConnection(scope)
        if (
            asked.headers.get("host") == host
            and asked.headers.get("origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(asked.query_params.get("token", "").encode(), token.encode())
        ):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            refusal = PlainTextResponse("Open the whole address that the terminal shows.", 403)
            await refusal(scope, receive, send)

    return guarded


def _application(file: str | None, host: str, worker: ThreadPoolExecutor, as_flag: Flag) -> ASGIApp:
    loaders = [jinja2.PackageLoader("slopewise", folder) for folder in ("app", "show/report")]
    template = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders), autoescape=True
    ).get_template("app.html")
    layout = {
        "jobs": {
            key: [job.title, [c._asdict() for c in job.controls]] for key, job in JOBS.items()
        },
        "reading": [each._asdict() for each in READING],
        "mostBytes": MOST_BYTES,
    }

    async def page(request: Request) -> HTMLResponse:
        nonce = secrets.token_urlsafe(12)
        policy = (
            f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
            f"script-src 'nonce-{nonce}'; connect-src ws://{host}; frame-ancestors 'none'"
        )
        headers = {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }
        text = template.render(
            nonce=nonce, layout=layout, examples=get_args(Example), megabytes=MOST_BYTES // 2**20
        )
        return HTMLResponse(text, headers=headers)

    async def converse(connection: WebSocket) -> None:
        await connection.accept()
        run = asyncio.get_running_loop().run_in_executor
        with (
            tempfile.TemporaryDirectory(prefix="slopewise-") as folder,
            contextlib.suppress(WebSocketDisconnect),
        ):
            tab = Tab(Path(folder), file, as_flag)
            while (event := await connection.receive())["type"] == "websocket.receive":
                if event.get("bytes") is not None:
                    await run(worker, tab.receive, event["bytes"])
                else:
                    await connection.send_json(
                        await run(worker, tab.answer, json.loads(event["text"]))
                    )

    return Starlette(routes=[Route("/", page), WebSocketRoute("/socket", converse)])
