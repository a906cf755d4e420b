"""Prints the tables of docs/benchmarks.md. Exits 1 if a target is missed."""

import argparse
import asyncio
import math
import sys
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.load.backend import QUICK_PROMPT
from benchmarks.load.processes import Bench, free_port
from benchmarks.load.traffic import User, load, percentile, turn
from benchmarks.targets import Target, judge

MODULES = {"agentzone": "service", "tuned": "benchmarks.load.tuned", "stock": "benchmarks.load.stock"}
STEADY_PER_SECOND = 20


@dataclass(frozen=True)
class Figures:
    """In milliseconds, but for `megabytes`."""

    first_token_p50: float
    first_token_p99: float
    cpu_per_turn: float
    ping_p99: float
    megabytes: float


Results = dict[tuple[str, str], Figures]


async def measure(process: psutil.Process, port: int, users: list[User], per_second: float) -> Figures:
    cpu_before, memory = sum(process.cpu_times()[:2]), 0
    running = asyncio.create_task(load(port, users, per_second))
    while not running.done():
        memory = max(memory, process.memory_info().rss)
        await asyncio.sleep(0.1)
    first_tokens, pings = await running
    cpu = (sum(process.cpu_times()[:2]) - cpu_before) / len(users)
    seconds = (percentile(first_tokens, 50), percentile(first_tokens, 99), cpu, percentile(pings, 99))
    p50, p99, cpu, ping = (value * 1_000 for value in seconds)
    return Figures(p50, p99, cpu, ping, memory / 1e6)


async def storage_calls(bench: Bench, port: int, longest: int) -> list[int]:
    """The calls that one turn makes, after 2 messages and after the longest history."""
    user, counts = bench.user(), []
    async with httpx.AsyncClient(base_url=bench.backend_url, trust_env=False) as backend:
        for messages in range(0, longest + 1, 2):
            before = sum((await backend.get("/calls")).json().values())
            await turn(port, user, QUICK_PROMPT)
            if messages in (2, longest):
                counts.append(sum((await backend.get("/calls")).json().values()) - before)
    return counts


async def run(bench: Bench, names: list[str], burst: int) -> tuple[Results, list[int]]:
    results, calls = {}, []
    for name in names:
        print(f"Measuring {name}...", file=sys.stderr)
        port = free_port()
        with bench.running(MODULES[name], port) as process:
            await turn(port, bench.user())
            users = [bench.user() for _ in range(2 * burst)]
            results["burst", name] = await measure(process, port, users[:burst], math.inf)
            results["steady", name] = await measure(process, port, users, STEADY_PER_SECOND)
            if name == "agentzone":
                calls = await storage_calls(bench, port, 10 * burst)
    return results, calls


def targets(results: Results, calls: list[int]) -> Iterator[Target]:
    for shape in ("burst", "steady"):
        ours = results[shape, "agentzone"]
        if stock := results.get((shape, "stock")):
            yield f"{shape}: first token p99 / stock", ours.first_token_p99 / stock.first_token_p99, 1 / 20
            yield f"{shape}: CPU per turn / stock", ours.cpu_per_turn / stock.cpu_per_turn, 1 / 10
        yield f"{shape}: first token p99 / tuned", ours.first_token_p99 / results[shape, "tuned"].first_token_p99, 1.25
        yield f"{shape}: memory, MB", ours.megabytes, 200
    yield "steady: /ping p99, ms", results["steady", "agentzone"].ping_p99, 250
    yield "storage calls in a long session, against a short one", calls[1], calls[0]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("--skip-stock", action="store_true", help="leave out the baseline that takes minutes")
    parser.add_argument("--burst", type=int, default=100, help="turns in the burst; the other runs scale with it")
    options = parser.parse_args()
    names = ["agentzone", "tuned"] if options.skip_stock else list(MODULES)
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        with bench.running("benchmarks.load.backend", bench.backend_port):
            results, calls = asyncio.run(run(bench, names, options.burst))

    print("| Load | Service | First token p50, ms | p99, ms | CPU per turn, ms | /ping p99, ms | Memory, MB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for (shape, name), figures in sorted(results.items(), key=lambda item: item[0][0]):
        print(f"| {shape} | {name} | {' | '.join(f'{value:,.0f}' for value in astuple(figures))} |")
    return judge(targets(results, calls))


if __name__ == "__main__":
    sys.exit(main())
