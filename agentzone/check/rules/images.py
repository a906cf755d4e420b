"""The container images of Runtime and ECS."""

import re
from collections.abc import Iterator

from agentzone.assembly import Assembly, Resource
from agentzone.assembly.values import is_known
from agentzone.check.rule import AGENTCORE_GUIDE, Faults, rule
from agentzone.check.rules.runtime import RUNTIME

RUNTIME_IMAGE = "AgentRuntimeArtifact.ContainerConfiguration.ContainerUri"


def images_of(resource: Resource, assembly: Assembly) -> list[str]:
    """What a Runtime or an ECS service runs."""
    task = assembly.target(resource.get("TaskDefinition"))
    return [str(uri) for uri in (task.all("ContainerDefinitions.Image") if task else resource.all(RUNTIME_IMAGE))]


def is_in_ecr(uri: str, assembly: Assembly) -> bool:
    return ".dkr.ecr." in uri or bool(assembly.referenced(uri, "AWS::ECR::Repository"))


def _started_images(assembly: Assembly) -> Iterator[tuple[Resource, str]]:
    for resource in assembly.resources(RUNTIME, "AWS::ECS::Service"):
        if str(resource.get("DesiredCount")) != "0":
            yield from ((resource, uri) for uri in images_of(resource, assembly))


def _built_platforms(assembly: Assembly) -> Iterator[tuple[Resource, str | None, str]]:
    """Each image that CDK builds: what runs it, the platform that it is built for and the one that it runs on."""
    for resource, uri in _started_images(assembly):
        image = resource.stack.images.get(uri.rpartition(":")[2])
        task = assembly.target(resource.get("TaskDefinition"))
        if image and not task and (resource.get("PlatformVersion") != "V2" or not resource.get("CpuConfigurations")):
            yield resource, image.platform, "linux/arm64"
        elif image and task and resource.get("LaunchType") == "FARGATE":
            cpu = task.get("RuntimePlatform.CpuArchitecture", "X86_64")
            if is_known(cpu):
                yield resource, image.platform, "linux/arm64" if cpu == "ARM64" else "linux/amd64"


@rule(
    "error",
    why="The container cannot start. Runtime runs arm64, and a Fargate task is x86 unless it says otherwise.",
    fix="Build the image asset for the platform that runs it.",
    source=AGENTCORE_GUIDE + "runtime-troubleshooting.html",
)
def image_architecture(assembly: Assembly) -> Faults:
    for resource, built, needed in _built_platforms(assembly):
        if built and not built.startswith(needed):
            yield resource, f"runs on {needed}, and its image is built for {built}"


@rule(
    "warning",
    why="Docker builds for the machine that it is on, so the deploy works from one computer and not from another.",
    fix="Give the image asset a platform.",
    source=AGENTCORE_GUIDE + "runtime-troubleshooting.html",
)
def image_platform_unset(assembly: Assembly) -> Faults:
    for resource, built, needed in _built_platforms(assembly):
        if not built:
            yield resource, f"runs on {needed}, and its image names no platform"


@rule(
    "error",
    why="On a first deploy the repository is new and empty, and there is no image to start.",
    fix="Use an image asset, or create the repository in an earlier stack and push in between.",
    source=AGENTCORE_GUIDE + "runtime-troubleshooting.html",
)
def empty_repository(assembly: Assembly) -> Faults:
    # A custom resource that runs first may be what builds or copies the image.
    custom = [r for r in assembly.resources() if re.match(r"Custom::|AWS::CloudFormation::(Custom|Wait)", r.type)]
    for resource, uri in _started_images(assembly):
        for repository in assembly.referenced(uri, "AWS::ECR::Repository"):
            if repository.stack is resource.stack and not any(assembly.precedes(step, resource) for step in custom):
                yield resource, f"pulls from {repository.label}, which the same stack creates"


@rule(
    "warning",
    why="Pushing the tag again changes no template, so a deploy does nothing and a rollback restores nothing.",
    fix="Name the image by digest, or by a tag that is never reused.",
    source="https://docs.aws.amazon.com/AmazonECR/latest/userguide/image-tag-mutability.html",
)
def moving_tag(assembly: Assembly) -> Faults:
    for resource, uri in _started_images(assembly):
        if is_in_ecr(uri, assembly) and uri.endswith(":latest"):
            yield resource, "runs the tag latest"
