"""The checks that follow a deploy: the same code for `local` and for AWS."""

from agentzone.smoke.report import SmokeReport
from agentzone.smoke.run import run_smoke

__all__ = ["SmokeReport", "run_smoke"]
