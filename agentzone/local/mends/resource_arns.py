"""Calls that ministack authorizes on another resource than AWS does."""

import json
from typing import Any

from ministack.core import iam_actions


def install() -> None:
    extract = iam_actions.extract_resource_arn

    def extract_resource_arn(service: str, method: str, path: str, headers: Any, body: bytes, *rest: Any) -> Any:
        # DescribeRepositories names its repositories in a list, which ministack overlooks.
        if service == "ecr" and (names := json.loads(body or b"{}").get("repositoryNames")):
            body = json.dumps({"repositoryName": names[0]}).encode()
        return extract(service, method, path, headers, body, *rest)

    iam_actions.extract_resource_arn = extract_resource_arn
