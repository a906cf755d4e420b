"""How users and their records are named in AgentCore Memory, for the stacks, the service and the command line."""

from hashlib import sha256
from typing import Literal

Strategy = Literal["facts", "preferences", "summaries"]

# The closing slash keeps actor u1's records apart from u12's under prefix matching.
STRATEGIES: dict[Strategy, str] = {
    "facts": "/actors/{actorId}/facts/",
    "preferences": "/actors/{actorId}/preferences/",
    "summaries": "/actors/{actorId}/summaries/{sessionId}/",
}


def user_key(issuer: str, subject: str) -> str:
    """The id under which a user's sessions and memories are stored.

    A hash, because Memory refuses `@`, `.` and `|` in an actor id, and `/` would nest one user inside another.
    """
    return sha256(f"{issuer}\n{subject}".encode()).hexdigest()[:40]


def namespace_path(strategy: Strategy, user: str) -> str:
    """The subtree that holds all of one user's records of one kind."""
    return STRATEGIES[strategy].format(actorId=user, sessionId="").rstrip("/") + "/"
