"""Turns a bearer token into a verified caller."""

import asyncio
import logging
import math
import time
from dataclasses import dataclass, field
from typing import Any

import jwt

from service.errors import ServiceError
from zonespec.memory import user_key
from zonespec.settings import ServiceSettings

KEY_LIFETIME_SECONDS = 3_600
REFETCH_SECONDS = 5
CLOCK_SKEW_SECONDS = 30

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caller:
    """A signed-in user. Their sessions and memories are stored under `key`."""

    key: str
    subject: str
    groups: tuple[str, ...]
    token: str = field(repr=False)


class Authenticator:
    """Accepts the access tokens that the environment's issuer gave to one of its clients."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._fetched_at = -math.inf
        self._fetching = asyncio.Lock()

    async def caller(self, authorization: str) -> Caller:
        scheme, _, token = authorization.partition(" ")
        token = token.strip()
        if scheme.lower() != "bearer" or not token:
            raise ServiceError("UNAUTHORIZED", "Sign in, and send the header Authorization: Bearer <token>.")
        try:
            claims = jwt.decode(
                token,
                await self._key(jwt.get_unverified_header(token).get("kid")),
                algorithms=["RS256", "ES256"],
                issuer=self._settings.issuer,
                leeway=CLOCK_SKEW_SECONDS,
                # Cognito's access tokens have no audience; they name their client instead.
                options={"require": ["exp", "sub"], "verify_aud": False},
            )
        except jwt.ExpiredSignatureError:
            raise ServiceError("UNAUTHORIZED", "The token has expired. Sign in again.") from None
        except jwt.PyJWTError:
            raise _foreign_token() from None
        if claims.get("token_use", "access") != "access":
            raise ServiceError("UNAUTHORIZED", "That is an ID token. Send the access token instead.")
        clients = _listed(claims.get("client_id") or claims.get("azp") or claims.get("aud"))
        if not claims["sub"] or not any(client in self._settings.client_ids for client in clients):
            raise _foreign_token()
        groups = _listed(claims.get("cognito:groups") or claims.get("groups"))
        return Caller(user_key(self._settings.issuer, claims["sub"]), claims["sub"], groups, token)

    async def _key(self, key_id: str | None) -> jwt.PyJWK:
        if key_id not in self._keys or time.monotonic() - self._fetched_at > KEY_LIFETIME_SECONDS:
            async with self._fetching:
                # Made-up key ids must not turn into a flood of requests to the issuer.
                if time.monotonic() - self._fetched_at > REFETCH_SECONDS:
                    await asyncio.to_thread(self._fetch_keys)
        if not self._keys:
            message = "The sign-in provider's keys could not be fetched. Try again shortly."
            raise ServiceError("AUTH_UNAVAILABLE", message, retry_after=REFETCH_SECONDS)
        if key_id not in self._keys:
            raise _foreign_token()
        return self._keys[key_id]

    def _fetch_keys(self) -> None:
        try:
            keys = jwt.PyJWKClient(self._settings.jwks_url, timeout=5).get_signing_keys()
            self._keys = {key.key_id: key for key in keys}
        except (jwt.PyJWTError, OSError, ValueError):
            logger.exception("Could not fetch the keys at %s", self._settings.jwks_url)
        self._fetched_at = time.monotonic()


def _listed(claim: Any) -> tuple[str, ...]:
    return tuple(item for item in (claim if isinstance(claim, list) else [claim]) if isinstance(item, str))


def _foreign_token() -> ServiceError:
    return ServiceError("UNAUTHORIZED", "The token is not valid for this environment. Sign in again.")
