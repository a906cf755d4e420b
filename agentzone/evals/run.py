"""One run: play every trial, score it, and apply the gate."""

import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from multiprocessing.pool import ThreadPool
from typing import NamedTuple

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from agentzone.cases.play import play
from agentzone.client import Client
from agentzone.deployment import Deployment
from agentzone.errors import AgentzoneError, InputError
from agentzone.evals.bedrock_job import MOST_LINES, BedrockJob
from agentzone.evals.dataset import Dataset
from agentzone.evals.gate import apply_gate
from agentzone.evals.judge import Judge
from agentzone.evals.regression import RETRIALS, suspects
from agentzone.evals.report import AgentResult, CaseResult, Report, Trial
from agentzone.evals.selection import select
from agentzone.evals.suite import EvalCase
from agentzone.terminal import step
from zonespec import Zone
from zonespec.evaluation import Evaluation
from zonespec.outputs import Output

CONCURRENCY = 4
THROTTLED_PAUSES = (5, 20)


class Play(NamedTuple):
    agent: str
    case: EvalCase
    results: list[Trial]


def evaluate(
    deployment: Deployment,
    baseline: Report | None = None,
    *,
    datasets: dict[str, Dataset] | None = None,
    settings: Evaluation | None = None,
    concurrency: int = CONCURRENCY,
    bedrock_job: bool = False,
) -> Report:
    """Evaluate the deployed agents, by default on their own `evals.yaml` and the environment's settings."""
    zone, started = deployment.zone, time.monotonic()
    datasets = _served(select(zone) if datasets is None else datasets, deployment)
    settings = settings or zone.environment.evaluation
    judge = _judge(deployment, settings, concurrency)
    report = Report(
        project=zone.config.project,
        env=zone.env,
        host=deployment.host,
        started_at=datetime.now(UTC).replace(microsecond=0),
        judge=judge.model_id if judge else None,
        agents=[_unplayed(agent, dataset, zone) for agent, dataset in datasets.items()],
    )
    cases = {(agent, case.id): case for agent, dataset in datasets.items() for case in dataset.suite.cases}
    plays = [
        Play(agent.id, cases[agent.id, result.id], result.trials)
        for agent in report.agents
        for result in agent.cases
        if not result.skipped
    ] * settings.trials
    job = _bedrock_job(deployment, judge, len(plays)) if bedrock_job else None
    with step(f"Playing {len(plays)} trial(s) on {zone.env} ({deployment.host})") as progress:
        _play_all(deployment, plays, judge, concurrency, progress)
    if replays := [
        Play(agent.id, cases[agent.id, result.id], result.retrials)
        for agent in report.agents
        for result in suspects(agent, baseline.agent(agent.id) if baseline else None)
    ]:
        with step(f"Retrying {len(replays)} case(s) that passed in the baseline") as progress:
            _play_all(deployment, replays * RETRIALS, None, concurrency, progress)
    if job:
        _run_job(job, report)
    report.notes += _caveats(report)
    apply_gate(report, baseline)
    report.seconds = round(time.monotonic() - started, 1)
    return report


def _served(datasets: dict[str, Dataset], deployment: Deployment) -> dict[str, Dataset]:
    """Only some agents have a harness."""
    served = {agent: dataset for agent, dataset in datasets.items() if agent in deployment.agents()}
    if datasets and not served:
        raise InputError(
            f"{', '.join(datasets)} has no harness in {deployment.zone.env}; "
            f"pass --agent {' or '.join(deployment.agents())}."
        )
    return served


def _unplayed(agent: str, dataset: Dataset, zone: Zone) -> AgentResult:
    cases = [
        CaseResult(
            id=case.id,
            fingerprint=case.fingerprint,
            category=case.category,
            critical=case.critical,
            has_checks=any(turn.has_checks for turn in case.conversation),
            skipped=case.skip_reason(zone),
        )
        for case in dataset.suite.cases
    ]
    return AgentResult(id=agent, thresholds=dataset.suite.thresholds.model_dump(), cases=cases)


def _judge(deployment: Deployment, settings: Evaluation, concurrency: int) -> Judge | None:
    region = deployment.zone.environment.region
    try:
        model = settings.judge_model(region)
    except ValueError as error:
        raise InputError(f"The judge {settings.judge} {error}.") from None
    if not model:
        return None
    # A judge is always real Bedrock, on the user's own credentials: a stand-in's scores would mean nothing.
    aws = boto3.Session(region_name=region) if deployment.local else deployment.aws
    config = Config(retries={"mode": "standard", "max_attempts": 5}, max_pool_connections=concurrency)
    return Judge(model.id, aws.client("bedrock-runtime", config=config))


def _play_all(
    deployment: Deployment,
    plays: list[Play],
    judge: Judge | None,
    concurrency: int,
    progress: Callable[[str], None],
) -> None:
    callers = {(case.user, agent) for agent, case, _ in plays}
    clients = {(user, agent): deployment.client(user, agent=agent) for user, agent in callers}
    for client in clients.values() if deployment.host != "harness" else ():
        client.describe()  # A service that is down, or refuses the user, ends the run with one message.

    def play_one(item: Play) -> Trial:
        trial = _trial(item.case, clients[item.case.user, item.agent], item.agent)
        if judge:
            judge.score(trial)
        else:
            trial.not_judged = "there is no judge"
        item.results.append(trial)
        return trial

    failed = 0
    # Unlike an executor's, these threads do not hold up Ctrl-C.
    with ThreadPool(concurrency) as pool:
        for done, trial in enumerate(pool.imap_unordered(play_one, plays), 1):
            failed += bool(trial.failures)
            progress(f"{done} of {len(plays)} done, {failed} failed")


def _trial(case: EvalCase, client: Client, agent: str) -> Trial:
    """Throttling is the doing of this run's own load, not of the agent, so such a trial starts again."""
    exchanges = play(case, client, agent)
    for pause in THROTTLED_PAUSES:
        if exchanges[-1].error == "MODEL_THROTTLED":
            time.sleep(pause)
            exchanges = play(case, client, agent)
    return Trial(exchanges=exchanges)


def _bedrock_job(deployment: Deployment, judge: Judge | None, trials: int) -> BedrockJob:
    if deployment.local or not judge:
        raise InputError("--bedrock-job needs an environment on AWS that has a judge; choose one with --env.")
    if trials > MOST_LINES:
        raise InputError(
            f"A Bedrock job takes {MOST_LINES:,} replies, and this run has {trials:,}. "
            "Lower --trials, or split the dataset."
        )
    return BedrockJob(
        bedrock=deployment.aws.client("bedrock"),
        s3=deployment.aws.client("s3"),
        bucket=deployment.output(Output.RESULTS_BUCKET),
        role_arn=deployment.output(Output.EVALUATION_ROLE_ARN),
        judge=judge.model_id,
    )


def _run_job(job: BedrockJob, report: Report) -> None:
    """A job that fails takes the gate with it, but not the replies that were recorded."""
    try:
        with step("Scoring with a Bedrock evaluation job") as progress:
            job.score(report, progress)
    except (AgentzoneError, BotoCoreError, ClientError) as error:
        for agent in report.agents:
            agent.reasons.append(f"the Bedrock job failed: {error}")


def _caveats(report: Report) -> Iterator[str]:
    if not report.agents:
        yield "No agent has an evals.yaml, so nothing was evaluated."
    if not report.judge:
        yield "Exact checks only: there is no judge, so no reply was scored."
    if any(trial.scripted for agent in report.agents for trial in agent.trials):
        yield "The scripted model answered. That proves the wiring, and says nothing about answer quality."
