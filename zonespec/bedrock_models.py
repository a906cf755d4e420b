"""Which id to call a Bedrock model by in a region, and which ARNs that call is authorized on."""

import re
from dataclasses import dataclass

# The regions that may call each kind of inference profile.
PROFILE_REGIONS = {
    "us": r"us-(east|west)-\d|ca-(central|west)-1",
    "eu": r"eu-.*",
    "jp": r"ap-northeast-[13]",
    "au": r"ap-southeast-[246]",
    "apac": r"ap-.*",
    "global": r".*",
}

# Families that refuse on-demand calls by bare id in most regions, and their profiles, narrowest first.
FAMILY_PROFILES = {
    r"amazon\.nova-(micro|lite|pro)-.*|anthropic\.claude-(3-[57]-|sonnet-4-2).*": ("us", "eu", "apac"),
    r"amazon\.nova-2-.*": ("us", "eu", "jp", "global"),
    r"anthropic\.claude-(sonnet|haiku|opus)-.*": ("us", "eu", "jp", "au", "global"),
    r"meta\.llama3-2-.*|mistral\.pixtral-large-.*": ("us", "eu"),
    r"amazon\.nova-premier-.*|meta\.llama(3-3|4)-.*|deepseek\.r1-.*|writer\.palmyra-x.*": ("us",),
}


@dataclass(frozen=True)
class BedrockModel:
    """A foundation model, and the kind of inference profile that it is called through, if any."""

    foundation_model: str
    profile: str | None = None

    @property
    def id(self) -> str:
        """The `modelId` of a Converse call."""
        return f"{self.profile}.{self.foundation_model}" if self.profile else self.foundation_model

    def arns(self, *, partition: str, region: str, account: str) -> list[str]:
        """What a role must be allowed to invoke. A profile may serve a call from any of its regions."""
        if not self.profile:
            return [f"arn:{partition}:bedrock:{region}::foundation-model/{self.id}"]
        return [
            f"arn:{partition}:bedrock:{region}:{account}:inference-profile/{self.id}",
            f"arn:{partition}:bedrock:*::foundation-model/{self.foundation_model}",
        ]


def resolve_model(model_id: str, region: str) -> BedrockModel:
    """Give a bare id its region's profile. Raises ValueError for an id that the region cannot call."""
    prefix, _, rest = model_id.partition(".")
    if prefix in PROFILE_REGIONS:
        if not re.fullmatch(PROFILE_REGIONS[prefix], region):
            raise ValueError(f"is a profile that {region} cannot call; write {rest} to get the region's own")
        return BedrockModel(rest, prefix)
    first_nova = re.fullmatch(r"amazon\.nova-(micro|lite|pro)-.*", model_id)
    # These models have no profile in London, which serves them itself, or in Canada.
    if first_nova and region == "eu-west-2":
        return BedrockModel(model_id)
    for family, profiles in FAMILY_PROFILES.items():
        if re.fullmatch(family, model_id):
            for profile in () if first_nova and region.startswith("ca-") else profiles:
                if re.fullmatch(PROFILE_REGIONS[profile], region):
                    return BedrockModel(model_id, profile)
            raise ValueError(
                f"has no known inference profile in {region}; write a profile's id from `aws bedrock "
                "list-inference-profiles`, or global.amazon.nova-2-lite-v1:0 if calls may leave the region"
            )
    return BedrockModel(model_id)
