"""The `evaluation` key of an environment: who scores its agents' replies."""

from typing import Annotated

from zonespec.bedrock_models import BedrockModel, resolve_model
from zonespec.fields import LowerCase, Section, between, matching


class Evaluation(Section):
    """How the environment's agents are scored."""

    judge: LowerCase[Annotated[str, matching(r"none|([a-z0-9-]+\.)+[a-z0-9.:-]+", "a Bedrock model id, or none")]] = (
        "amazon.nova-pro-v1:0"
    )
    """The model that scores replies; the gate fails without its scores. `none` leaves the exact checks."""
    trials: Annotated[int, between(1, 20)] = 3
    """How often each case is played. More trials let the gate tell a smaller regression from noise."""
    online_sampling_percent: Annotated[float, between(0.01, 100)] | None = None
    """The share of live sessions that AgentCore online evaluation scores. Unset turns it off."""

    def judge_model(self, region: str) -> BedrockModel | None:
        """Raises ValueError for a judge that the region cannot call."""
        return None if self.judge == "none" else resolve_model(self.judge, region)
