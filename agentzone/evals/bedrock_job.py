"""Has a Bedrock evaluation job score the recorded replies for correctness."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import uuid4

from botocore.exceptions import BotoCoreError, ClientError

from agentzone.errors import AgentzoneError
from agentzone.evals.report import BEDROCK_CORRECTNESS, Report, Score, Trial

METRIC = "Builtin.Correctness"
SOURCE = "agentzone"
FOLDER = "bedrock-jobs"
MOST_LINES = 1_000
POLL_SECONDS = 15
# Under the hour that a workflow's credentials last, so that a late job can still be stopped.
TIMEOUT_SECONDS = 45 * 60


class Line(NamedTuple):
    """A line of the dataset. Bedrock returns lines in any order and without ids, so this is also their key."""

    prompt: str
    reference: str
    response: str

    @classmethod
    def of(cls, trial: Trial) -> "Line":
        """The last reply, with any earlier turns written into the prompt."""
        *earlier, last = trial.exchanges
        history = "".join(f"User: {turn.prompt}\nAssistant: {turn.reply}\n" for turn in earlier)
        return cls(f"{history}User: {last.prompt}" if earlier else last.prompt, last.expected, last.reply)

    def to_json(self) -> str:
        reference = {"referenceResponse": self.reference} if self.reference else {}
        responses = [{"response": self.response, "modelIdentifier": SOURCE}]
        return json.dumps({"prompt": self.prompt, **reference, "modelResponses": responses})


@dataclass(frozen=True)
class BedrockJob:
    bedrock: Any
    s3: Any
    bucket: str
    role_arn: str
    judge: str

    def score(self, report: Report, progress: Callable[[str], None]) -> None:
        """Run one job over the whole report, and add its scores to the trials."""
        trials: dict[Line, list[Trial]] = defaultdict(list)
        for trial in (trial for agent in report.agents for trial in agent.trials):
            if trial.answered and not trial.scripted and trial.exchanges[-1].reply:
                trials[Line.of(trial)].append(trial)
        if not trials:
            raise AgentzoneError("no model gave a reply to score")
        name = f"{report.project}-{report.env}-{report.started_at:%y%m%d-%H%M}-{uuid4().hex[:6]}"
        report.bedrock_job = self._start(name, list(trials))
        self._wait(report.bedrock_job, progress)
        for line, score in self._results(name):
            for trial in trials.get(line, []):
                trial.scores[BEDROCK_CORRECTNESS] = score

    def _start(self, name: str, lines: list[Line]) -> str:
        key = f"{FOLDER}/{name}/dataset.jsonl"
        self.s3.put_object(Bucket=self.bucket, Key=key, Body="".join(f"{line.to_json()}\n" for line in lines))
        dataset = {"name": SOURCE, "datasetLocation": {"s3Uri": f"s3://{self.bucket}/{key}"}}
        job = self.bedrock.create_evaluation_job(
            jobName=name,
            roleArn=self.role_arn,
            applicationType="ModelEvaluation",
            evaluationConfig={
                "automated": {
                    # Judge jobs take the task type General, though the API reference does not list it.
                    "datasetMetricConfigs": [{"taskType": "General", "dataset": dataset, "metricNames": [METRIC]}],
                    "evaluatorModelConfig": {"bedrockEvaluatorModels": [{"modelIdentifier": self.judge}]},
                }
            },
            inferenceConfig={"models": [{"precomputedInferenceSource": {"inferenceSourceIdentifier": SOURCE}}]},
            outputDataConfig={"s3Uri": f"s3://{self.bucket}/{FOLDER}/{name}/results/"},
        )
        return str(job["jobArn"])

    def _wait(self, arn: str, progress: Callable[[str], None]) -> None:
        started = time.monotonic()
        try:
            while (job := self.bedrock.get_evaluation_job(jobIdentifier=arn))["status"] == "InProgress":
                if (waited := time.monotonic() - started) >= TIMEOUT_SECONDS:
                    raise AgentzoneError(f"it was stopped after {waited / 60:.0f} minutes; try fewer trials")
                progress(f"{waited / 60:.0f} min so far; a small job takes 5 to 15")
                time.sleep(POLL_SECONDS)
        except (AgentzoneError, KeyboardInterrupt):
            with suppress(BotoCoreError, ClientError):
                self.bedrock.stop_evaluation_job(jobIdentifier=arn)
            raise
        if job["status"] != "Completed":
            raise AgentzoneError(" ".join([f"its status is {job['status']}.", *job.get("failureMessages", [])]))

    def _results(self, name: str) -> Iterator[tuple[Line, Score]]:
        pages = self.s3.get_paginator("list_objects_v2").paginate(
            Bucket=self.bucket, Prefix=f"{FOLDER}/{name}/results/"
        )
        for key in pages.search("Contents[?ends_with(Key, '_output.jsonl')].Key || `[]`"):
            for text in filter(bytes.strip, self.s3.get_object(Bucket=self.bucket, Key=key)["Body"].iter_lines()):
                try:
                    yield from _scored(json.loads(text))
                except (ValueError, LookupError, TypeError) as error:
                    raise AgentzoneError(f"s3://{self.bucket}/{key} is not in the form expected") from error


def _scored(record: dict[str, Any]) -> Iterator[tuple[Line, Score]]:
    asked = record["inputRecord"]
    line = Line(asked["prompt"], asked.get("referenceResponse") or "", record["modelResponses"][0]["response"])
    for score in record["automatedEvaluationResult"]["scores"]:
        if score["metricName"] == METRIC and score.get("result") is not None:
            reason = " ".join(detail.get("explanation", "") for detail in score.get("evaluatorDetails") or [])
            yield line, Score(value=score["result"], reason=reason)
