"""The server's lifecycle: startup, reload on SIGHUP, and a shutdown that lets turns finish."""

import asyncio
import gc
import logging
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import uvicorn

from service.api.actions import Actions
from service.api.app import create_app
from service.engine.agents import Agents, NotDeployedError
from service.infra.aws import STORAGE, Clients
from service.sessions.record_stores import FileStore
from service.sessions.session_store import SessionStore
from service.turns.running import RunningTurns
from zonespec import ConfigError
from zonespec.settings import ServiceSettings

# Longer than any idle timeout of the load balancer, which otherwise reuses a closed connection and answers 502.
KEEP_ALIVE_SECONDS = 900
# ECS kills a task 120 s after SIGTERM, and stopped turns still have to be saved.
DRAIN_SECONDS = 110

logger = logging.getLogger(__name__)


class Server(uvicorn.Server):
    def __init__(self, settings: ServiceSettings, host: str, port: int) -> None:
        self._settings = settings
        # A turn holds one thread for the model's stream, and at times another for storage or a tool.
        self._threads = 2 * settings.limits.concurrent_turns + 16
        self._clients = Clients(settings.region, connections=self._threads)
        self._agents = Agents(settings, self._clients)
        session_store = SessionStore(
            self._clients,
            table=settings.leases_table,
            bucket=settings.sessions_bucket,
            memory_id=settings.memory_id,
            folder=settings.sessions_folder,
        )
        self._turns = RunningTurns(settings, self._agents, session_store)
        self._cleanup = AsyncExitStack()
        self._reload_wanted = asyncio.Event()
        app = create_app(settings, Actions(self._agents, self._turns, session_store))
        super().__init__(
            uvicorn.Config(
                app,
                host=host,
                port=port,
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=DRAIN_SECONDS + 5,
            )
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        loop, settings = asyncio.get_running_loop(), self._settings
        loop.set_default_executor(ThreadPoolExecutor(self._threads))
        loop.add_signal_handler(signal.SIGHUP, self._reload_wanted.set)
        if settings.tracing:
            # Imported here to keep the exporter out of a process that does not trace.
            from service.infra.tracing import start_tracing

            self._cleanup.callback(start_tracing(settings, settings.tracing, self._clients).shutdown)
        if self._agents.memory:
            self._cleanup.callback(self._agents.memory.close)
        await self._cleanup.enter_async_context(self._agents.toolbox)
        await self._agents.load()
        for job in (self._reload_when_asked(), self._expire_files()):
            self._cleanup.callback(asyncio.create_task(job).cancel)
        self._clients.preload(*STORAGE, "bedrock-runtime")
        # A full collection would otherwise walk all that is loaded so far, and stall every stream meanwhile.
        gc.freeze()
        gc.enable()
        await super().startup(sockets)
        logger.info("Serving on port %d", self.servers[0].sockets[0].getsockname()[1])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Uvicorn waits only for open connections, and a turn goes on without its client."""
        await asyncio.gather(super().shutdown(sockets), self._turns.drain(DRAIN_SECONDS))
        await self._cleanup.aclose()

    async def _reload_when_asked(self) -> None:
        while await self._reload_wanted.wait():
            self._reload_wanted.clear()
            try:
                await self._agents.load()
            except (ConfigError, NotDeployedError) as error:
                logger.error("Kept the previous agents. %s", error)
            except Exception:
                logger.exception("Kept the previous agents, since reloading failed")
            else:
                logger.info("Reloaded the agents")

    async def _expire_files(self) -> None:
        store = FileStore(self._settings.sessions_folder)
        while True:
            await asyncio.to_thread(store.expire, self._settings.session_retention_days)
            await asyncio.sleep(86_400)
