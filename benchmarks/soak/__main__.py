"""Prints the tables of docs/benchmarks.md. Exits 1 if anything is lost, doubled, leaked or stuck."""

import argparse
import asyncio
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from agentzone.local.emulator import install_emulator, run_emulator
from benchmarks.load.processes import Bench
from benchmarks.soak import agents, planted
from benchmarks.soak.audit import read_sessions, violations
from benchmarks.soak.clients import Clients
from benchmarks.soak.faults import Faults, Replica
from benchmarks.soak.messages import CALLERS, MACHINES, TRIGGER_CLIENT, Message, daily_cap, plan_messages
from benchmarks.soak.refunds import bundle_handler, create_tables
from benchmarks.soak.triggers import Triggers
from benchmarks.targets import Target, judge
from service.sessions.table import LEASE_SECONDS

CLIENTS = 40
SILENCE_SECONDS = 60
# httpx walks its whole pool for each request, which costs more than a new connection on loopback.
UNPOOLED = httpx.Limits(max_connections=None, max_keepalive_connections=0)
GROWTH_ALLOWED = 1.1
# In a shorter run, the pools of threads and connections are still filling.
TURNS_TO_JUDGE_GROWTH = 2_000
TURNS_BETWEEN_REPORTS = 2_500

Usage = dict[str, list[float]]


async def send_all(clients: Clients, triggers: Triggers, watched: Replica, messages: list[Message]) -> Usage:
    """Returns what the watched replica held as each message was first sent."""
    waiting, process, usage = iter(messages), watched.process, defaultdict[str, list[float]](list)

    async def client() -> None:
        for message in waiting:
            if message.number and message.number % TURNS_BETWEEN_REPORTS == 0:
                print(f"{time.strftime('%X')} {message.number:,} sent", file=sys.stderr)
            usage["Memory, MB"].append(process.memory_info().rss / 1e6)
            usage["Threads"].append(process.num_threads())
            usage["Open files"].append(process.num_fds())
            await (triggers.deliver(message, clients) if message.user == TRIGGER_CLIENT else clients.send(message))

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return usage


async def soak(
    bench: Bench, tokens: dict[str, str], replicas: list[Replica], triggers: Triggers, count: int, seed: int
) -> list[Target]:
    messages, faults = plan_messages(count, seed), Faults(seed)
    async with (
        asyncio.timeout(600 + count / 5),
        httpx.AsyncClient(
            base_url=bench.backend_url, timeout=SILENCE_SECONDS, limits=UNPOOLED, trust_env=False
        ) as http,
    ):
        clients = Clients(http, tokens, replicas, seed)
        print(f"Sending {count:,} turns...", file=sys.stderr)
        async with asyncio.TaskGroup() as upsets:
            upsets.create_task(faults.upset_backend(http))
            upsets.create_task(faults.upset_replica(replicas[1]))
            with redirect_stdout(None):  # The trigger's worker logs each delivery there.
                usage = await send_all(clients, triggers, replicas[0], messages)
            faults.over.set()
        print("Reading every session...", file=sys.stderr)
        await asyncio.sleep(LEASE_SECONDS)
        sessions = await read_sessions(clients, messages)
        ledger = (await http.get("/ledger")).json()

    print(f"| {count:,} turns, seed {seed} | |\n|---|---|")
    print(f"| Faults | {_listed(faults.made)} |")
    print(f"| How requests ended | {_listed(Counter(ending for each in messages for ending in each.endings))} |")
    print(f"| Turns that failed, and were asked again with a new key | {sum(it.keys > 1 for it in messages):,} |")
    for name, values in usage.items():
        print(f"| {name}: median of each fifth | {', '.join(f'{median(part):.0f}' for part in _fifths(values))} |")
    growth = _growth(usage) if count >= TURNS_TO_JUDGE_GROWTH else ()
    return [*violations(sessions, ledger, daily_cap(count)), *growth]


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
    parser.add_argument("--plant", choices=planted.FAULTS, help="break the code, to see that a count shows it")
    options = parser.parse_args()
    if options.turns < 100:
        parser.error("--turns must be at least 100")
    with ExitStack() as running:
        folder = Path(running.enter_context(TemporaryDirectory()))
        emulator = running.enter_context(run_emulator(folder / "emulator"))
        bench = agents.write(folder, daily_cap(options.turns))
        tokens = {user: bench.user(user, client=user if user in MACHINES else "bench").token for user in CALLERS}
        bench.variables |= bundle_handler(folder) | {
            "EMULATOR_PACKAGES": str(next(install_emulator().parents[1].glob("lib/*/site-packages"))),
            "SEED": str(options.seed),
            "TRIGGER_TOKEN": tokens[TRIGGER_CLIENT],
            "PLANTED": options.plant or "",
        }
        backend, service = [planted.__name__] * 2 if options.plant else ("benchmarks.soak.backend", "service")
        running.enter_context(bench.running(backend, bench.backend_port))
        create_tables(emulator.client("dynamodb", endpoint_url=bench.backend_url), CALLERS)
        replicas = [Replica(bench, running, service) for _ in range(2)]
        triggers = Triggers(emulator, f"{bench.backend_url}/token", replicas)
        return judge(asyncio.run(soak(bench, tokens, replicas, triggers, options.turns, options.seed)))


if __name__ == "__main__":
    sys.exit(main())
