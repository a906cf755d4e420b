"""Code Interpreter and Browser sessions, which AWS bills until they are stopped."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from botocore.exceptions import BotoCoreError, ClientError

from service.tools.results import ToolError

logger = logging.getLogger(__name__)


class BilledSessions:
    """The sessions of one turn, and any other call that its tools are waiting on.

    A tool runs in a thread, which cannot be cancelled, so a turn that ends early stops its sessions itself.
    That also makes the tool's pending call fail, and frees the thread.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: set[Callable[[], object]] = set()
        self._ended = False

    @contextmanager
    def stopping(self, stop: Callable[[], object]) -> Iterator[None]:
        """Call `stop` exactly once: when the block ends or the turn does, whichever is first."""
        with self._lock:
            self._open.add(stop)
        try:
            if self._ended:
                raise ToolError("CANCELLED", "The turn has ended.")
            yield
        finally:
            self._stop(stop)

    def end(self) -> bool:
        """Refuse new sessions, and say whether any is left for `stop_all`."""
        with self._lock:
            self._ended = True
            return bool(self._open)

    def stop_all(self) -> None:
        with self._lock:
            stops = list(self._open)
        for stop in stops:
            self._stop(stop)

    def _stop(self, stop: Callable[[], object]) -> None:
        with self._lock:
            if stop not in self._open:
                return
            self._open.remove(stop)
        try:
            stop()
        except (BotoCoreError, ClientError) as error:
            logger.error("A session could not be stopped, and will run until its timeout: %s", error)
