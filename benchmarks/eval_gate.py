"""How often the eval gate blocks a simulated agent, with and without a real regression.

Run with `python -m benchmarks.eval_gate`. Replies and scores are drawn at random; the gate is the real one.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random

from agentzone.cases.exchange import Exchange
from agentzone.evals.gate import apply_gate
from agentzone.evals.regression import RETRIALS, suspects
from agentzone.evals.report import CRITERIA, AgentResult, CaseResult, Report, Score, Trial
from agentzone.evals.suite import Thresholds

RUNS = 500
SIZES = [(12, 3), (12, 5), (40, 3)]


@dataclass(frozen=True)
class Fault:
    broken_cases: int = 0
    pass_chance_lost: float = 0
    score_lost: float = 0


FAULTS = {
    "None: noise alone": Fault(),
    "One case always fails": Fault(broken_cases=1),
    "Every case passes 10 points less often": Fault(pass_chance_lost=0.1),
    "Every case passes 20 points less often": Fault(pass_chance_lost=0.2),
    "Every score is 0.3 lower": Fault(score_lost=0.3),
    "Every score is 0.5 lower": Fault(score_lost=0.5),
}


def share_blocked(fault: Fault, cases: int, trials: int, runs: int) -> float:
    """The share of releases that fail the gate, each against a baseline of its own that passed."""
    random, blocked = Random(1), 0
    for _ in range(runs):
        qualities = [random.uniform(4.0, 4.9) for _ in range(cases)]
        while not (baseline := _run(random, qualities, trials, Fault(), None)).passed:
            pass
        blocked += not _run(random, qualities, trials, fault, baseline).passed
    return blocked / runs


def _run(random: Random, qualities: list[float], trials: int, fault: Fault, baseline: Report | None) -> Report:
    cases, chances = [], {}
    for index, quality in enumerate(qualities):
        healthy = 0.8 if index % 4 == 3 else 0.99
        chance = 0 if index < fault.broken_cases else healthy - fault.pass_chance_lost
        chances[str(index)] = chance
        played = [_trial(random, chance, quality - fault.score_lost) for _ in range(trials)]
        cases.append(CaseResult(id=str(index), fingerprint="", has_checks=True, trials=played))
    agent = AgentResult(id="agent", thresholds=Thresholds().model_dump(), cases=cases)
    for case in suspects(agent, baseline.agents[0] if baseline else None):
        case.retrials = [_trial(random, chances[case.id], 0) for _ in range(RETRIALS)]
    report = Report(project="", env="", host="", started_at=datetime.now(UTC), judge="judge", agents=[agent])
    apply_gate(report, baseline)
    return report


def _trial(random: Random, chance: float, quality: float) -> Trial:
    """A reply's four scores share its luck, and fall when it fails a check."""
    failed = random.random() >= chance
    quality = random.gauss(quality - 1.5 * failed, 0.4)
    scores = {name: Score(value=min(5, max(1, round(random.gauss(quality, 0.3)))), reason="") for name in CRITERIA}
    return Trial(exchanges=[Exchange(prompt="", failures=["a check failed"] * failed)], scores=scores)


if __name__ == "__main__":
    print("| Regression |", " | ".join(f"{cases} cases, {trials} trials" for cases, trials in SIZES), "|")
    print("|---|" + "--:|" * len(SIZES))
    for title, fault in FAULTS.items():
        print(f"| {title} |", " | ".join(f"{share_blocked(fault, *size, RUNS):.1%}" for size in SIZES), "|")
