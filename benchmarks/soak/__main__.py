"""Prints the tables of docs/benchmarks.md. Exits 1 if anything is lost, doubled, leaked or stuck."""

import argparse
import asyncio
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from agentzone.local.emulator import run_emulator
from benchmarks.load.processes import Bench
from benchmarks.soak.audit import read_sessions, violations
from benchmarks.soak.faults import Faults, Replica
from benchmarks.soak.refunds import TOOL, bundle_handler, create_tables
from benchmarks.soak.traffic import ACKNOWLEDGED, USERS, Clients, Turn, plan_turns
from benchmarks.targets import Target, judge
from service.sessions.table import LEASE_SECONDS

CLIENTS = 20
PATIENCE_SECONDS = 60
PAUSE_AFTER_FAILURE = 0.5
GROWTH_ALLOWED = 1.1
# In a shorter run, the pools of threads and connections are still filling.
TURNS_TO_JUDGE_GROWTH = 2_000

Usage = dict[str, list[float]]


async def send_all(clients: Clients, replicas: list[Replica], turns: list[Turn], seed: int) -> Usage:
    """Returns what the first replica held as each turn began."""
    waiting, chance = iter(turns), random.Random(seed)
    process, usage = replicas[0].process, defaultdict[str, list[float]](list)

    async def client() -> None:
        for turn in waiting:
            usage["Memory, MB"].append(process.memory_info().rss / 1e6)
            usage["Threads"].append(process.num_threads())
            usage["Open files"].append(process.num_fds())
            await clients.send(chance.choice([replica.url for replica in replicas if replica.healthy]), turn)
            if turn.ending != ACKNOWLEDGED:
                await asyncio.sleep(PAUSE_AFTER_FAILURE)

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return usage


async def soak(bench: Bench, replicas: list[Replica], count: int, seed: int) -> list[Target]:
    turns, faults = plan_turns(count, seed), Faults(seed)
    async with (
        asyncio.timeout(300 + count / 5),
        httpx.AsyncClient(base_url=bench.backend_url, timeout=PATIENCE_SECONDS, trust_env=False) as http,
    ):
        clients = Clients(http, {user: bench.user(user).token for user in USERS})
        print(f"Sending {count:,} turns...", file=sys.stderr)
        async with asyncio.TaskGroup() as upsets:
            upsets.create_task(faults.upset_backend(http))
            upsets.create_task(faults.upset_replica(replicas[1]))
            usage = await send_all(clients, replicas, turns, seed)
            faults.over.set()
        print("Reading every session...", file=sys.stderr)
        await asyncio.sleep(LEASE_SECONDS)
        sessions = await read_sessions(clients, [replica.url for replica in replicas], turns)
        ledger = (await http.get("/ledger")).json()

    print(f"| {count:,} turns, seed {seed} | |\n|---|---|")
    print(f"| Faults | {_listed(faults.made)} |")
    print(f"| How turns ended | {_listed(Counter(turn.ending for turn in turns))} |")
    for name, values in usage.items():
        print(f"| {name}: median of each fifth | {', '.join(f'{median(part):.0f}' for part in _fifths(values))} |")
    return [*violations(sessions, ledger), *(_growth(usage) if count >= TURNS_TO_JUDGE_GROWTH else ())]


def _growth(usage: Usage) -> Iterator[Target]:
    for name, values in usage.items():
        early = max(values[: len(values) // 2])
        yield f"{name}: last fifth's median / first half's peak", median(_fifths(values)[-1]) / early, GROWTH_ALLOWED


def _fifths(values: list[float]) -> list[list[float]]:
    return [values[len(values) * part // 5 : len(values) * (part + 1) // 5] for part in range(5)]


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--turns", type=int, default=5_000, help="how many to send, at least 100")
    parser.add_argument("--seed", type=int, default=1, help="picks the turns and the order of the faults")
    options = parser.parse_args()
    if options.turns < 100:
        parser.error("--turns must be at least 100")
    with ExitStack() as running:
        folder = Path(running.enter_context(TemporaryDirectory()))
        emulator = running.enter_context(run_emulator(folder / "emulator"))
        create_tables(emulator.client("dynamodb"), USERS)
        bench = Bench(folder, [TOOL])
        bench.variables |= bundle_handler(folder) | {
            "EMULATOR_URL": emulator.url,
            "EMULATOR_CERTIFICATE": str(emulator.certificate),
            "SEED": str(options.seed),
            **{name: value for name, value in emulator.variables.items() if "ACCESS_KEY" in name},
        }
        running.enter_context(bench.running("benchmarks.soak.backend", bench.backend_port))
        replicas = [Replica(bench, running) for _ in range(2)]
        return judge(asyncio.run(soak(bench, replicas, options.turns, options.seed)))


if __name__ == "__main__":
    sys.exit(main())
