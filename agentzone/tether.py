"""Child processes that cannot outlive this one, even when it is killed.

Run as a script, this file is the small parent that each child gets. Its stdin is a pipe that only we hold open,
so the kernel tells it when we are gone. It imports nothing of the project, to start at once.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

GRACE_SECONDS = 30


@contextmanager
def tethered(command: Sequence[str | os.PathLike[str]], **options: Any) -> Iterator[subprocess.Popen[Any]]:
    """Run `command` for the length of the block, then end it and all that it started. SIGHUP is passed on."""
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, *command],
        stdin=subprocess.PIPE,
        start_new_session=True,
        **options,
    )
    assert process.stdin
    try:
        yield process
    finally:
        process.stdin.close()
        process.wait()


def _supervise(command: list[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0, close_fds=False)
    signal.signal(signal.SIGHUP, lambda *_: child.send_signal(signal.SIGHUP))

    def stop_when_released() -> None:
        os.read(sys.stdin.fileno(), 1)
        child.terminate()
        threading.Event().wait(GRACE_SECONDS)
        child.kill()

    threading.Thread(target=stop_when_released, daemon=True).start()
    status = child.wait()
    # macOS answers with a permission error for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_supervise(sys.argv[1:]))
