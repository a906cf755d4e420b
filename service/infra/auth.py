"""Turns a bearer token into a verified caller."""

import asyncio
import logging
import math
import time
from dataclasses import dataclass, field
from typing import Any

import jwt

from service.infra.errors import ServiceError
from zonespec.access.clients import CLIENT_PREFIX
from zonespec.memory import user_key
from zonespec.settings import ServiceSettings

KEY_LIFETIME_SECONDS = 3_600
REFETCH_SECONDS = 5
CLOCK_SKEW_SECONDS = 30

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caller:
    """A signed-in user, or a machine. Their sessions and memories are stored under `key`."""

    key: str
    subject: str
    groups: tuple[str, ...]
    token: str = field(repr=False)
    turns_per_minute: int | None = None
    """A machine's own limit, in place of the environment's."""
    daily_tokens: int | None = None
    """The same for its tokens in a day."""
    is_test_user: bool = False


class Authenticator:
    """Accepts the access tokens that the environment's issuer gave to one of its clients, or for its audience."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._machines = {machine.client_id: machine for machine in settings.machines}
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._fetched_at = -math.inf
        self._fetch_failed = False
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
        if not claims["sub"] or not self._is_for_us(claims):
            raise _foreign_token()
        if (users := self._settings.candidate_users) and claims["sub"] not in users.split(","):
            raise _foreign_token()
        if machine := self._machines.get(str(claims.get("client_id"))):
            subject = CLIENT_PREFIX + machine.name
            key = user_key(self._settings.issuer, subject)
            return Caller(key, subject, tuple(machine.groups), token, machine.turns_per_minute, machine.daily_tokens)
        groups = _listed(claims.get(self._settings.groups_claim))
        testing = bool(users) or claims.get("username") in self._settings.test_users
        return Caller(
            user_key(self._settings.issuer, claims["sub"]), claims["sub"], groups, token, is_test_user=testing
        )

    def _is_for_us(self, claims: dict[str, Any]) -> bool:
        """The test that the Gateway and Runtime apply."""
        if self._settings.audiences:
            return any(audience in self._settings.audiences for audience in _listed(claims.get("aud")))
        return claims.get("client_id") in self._settings.client_ids

    async def _key(self, key_id: str | None) -> jwt.PyJWK:
        if key_id not in self._keys or time.monotonic() - self._fetched_at > KEY_LIFETIME_SECONDS:
            async with self._fetching:
                # Made-up key ids must not turn into a flood of requests to the issuer.
                if time.monotonic() - self._fetched_at > REFETCH_SECONDS:
                    await asyncio.to_thread(self._fetch_keys)
        if key_id in self._keys:
            return self._keys[key_id]
        # The key may be a new one, and a 401 would sign its user out.
        if self._fetch_failed:
            message = "The sign-in provider's keys could not be fetched. Try again shortly."
            raise ServiceError("AUTH_UNAVAILABLE", message, retry_after=REFETCH_SECONDS)
        raise _foreign_token()

    def _fetch_keys(self) -> None:
        try:
            keys = jwt.PyJWKClient(self._jwks_url(), timeout=5).get_signing_keys()
            self._keys = {key.key_id: key for key in keys}
            self._fetch_failed = False
        except (jwt.PyJWTError, OSError, ValueError, LookupError, TypeError):
            logger.exception("Could not fetch the keys of %s", self._settings.issuer)
            self._fetch_failed = True
        self._fetched_at = time.monotonic()

    def _jwks_url(self) -> str:
        if self._settings.jwks_url:
            return self._settings.jwks_url
        # Imported here, so that a service whose issuer is Cognito starts sooner.
        import httpx

        try:
            return str(httpx.get(str(self._settings.discovery_url), timeout=5).raise_for_status().json()["jwks_uri"])
        except httpx.HTTPError as error:
            raise OSError("Could not read the issuer's discovery document") from error


def _listed(claim: Any) -> tuple[str, ...]:
    return tuple(item for item in (claim if isinstance(claim, list) else [claim]) if isinstance(item, str))


def _foreign_token() -> ServiceError:
    return ServiceError("UNAUTHORIZED", "The token is not valid for this environment. Sign in again.")
