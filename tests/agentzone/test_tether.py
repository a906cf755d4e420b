import signal
import subprocess
import sys

import psutil

from agentzone.tether import tethered
from tests.e2e.project import is_alive, wait_until

SHELL_WITH_A_CHILD = ["sh", "-c", "sleep 600 & echo $!; wait"]


def test_leaving_the_block_ends_the_child_and_what_it_started():
    with tethered(SHELL_WITH_A_CHILD, stdout=subprocess.PIPE) as shell, shell.stdout:
        grandchild = psutil.Process(int(shell.stdout.readline()))
        assert is_alive(grandchild)

    assert wait_until(lambda: not is_alive(grandchild), seconds=30)


def test_killing_the_parent_does_too():
    program = f"from agentzone.tether import tethered\nwith tethered({SHELL_WITH_A_CHILD}) as shell: shell.wait()"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        grandchild = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    assert wait_until(lambda: not is_alive(grandchild), seconds=30)


def test_sighup_and_the_exit_status_pass_through():
    # A shell cannot trap a signal that was ignored when it started, as SIGHUP is under nohup.
    program = "import signal, time\nsignal.signal(signal.SIGHUP, lambda *_: exit(7))\nprint(flush=True)\ntime.sleep(60)"
    with tethered([sys.executable, "-c", program], stdout=subprocess.PIPE) as child, child.stdout:
        child.stdout.readline()
        child.send_signal(signal.SIGHUP)
        assert child.wait(30) == 7
