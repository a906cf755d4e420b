"""cfn-lint's findings."""

import re
from collections.abc import Iterator
from textwrap import shorten

from cfnlint.api import lint_file
from cfnlint.config import ManualArgs

from agentzone.assembly import Assembly
from agentzone.check.report import Finding

# CDK writes needless dependencies and substitutions, and they do no harm.
NOISE = ["W1020", "W3005"]
UNKNOWN_IAM_ACTION = "W3037"


def lint(assembly: Assembly) -> Iterator[Finding]:
    for stack in assembly.stacks.values():
        assert stack.template_file
        config = ManualArgs(regions=[stack.region or "us-east-1"], ignore_checks=NOISE)
        for match in lint_file(stack.template_file, config):
            path = [str(part) for part in getattr(match, "path", [])]
            resource = assembly.by_id.get(f"{stack.name}/{path[1]}") if path[1:] and path[0] == "Resources" else None
            place = ".".join(path[3:] or path[2:] if resource else path)
            # For an unknown action or value, the message lists hundreds of known ones.
            message = shorten(re.sub(r"is not one of \[.{200,}", "is not known to AWS", match.message), 300)
            yield Finding(
                id=match.rule.id,
                severity="error"
                if match.rule.severity == "error" or match.rule.id == UNKNOWN_IAM_ACTION
                else "warning",
                resource=resource.path if resource else stack.name,
                message=f"{place}: {message}" if place else message,
                why=" ".join(match.rule.description.split()),
                fix="Correct the template at that place.",
                source=match.rule.source_url,
            )
