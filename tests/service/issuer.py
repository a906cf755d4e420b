"""A token issuer with its own key."""

import time

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

URL = "https://issuer.example.com"
CLIENT = "web-client"


class Issuer:
    def __init__(self, key_id="first"):
        self._key_id = key_id
        self._key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        self.jwk = RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True) | {"kid": key_id, "alg": "RS256"}

    def token(self, subject, **changes):
        """A Cognito access token. A change to None leaves that claim out."""
        claims = {"iss": URL, "sub": subject, "client_id": CLIENT, "token_use": "access", "exp": time.time() + 3600}
        claims = {name: value for name, value in (claims | changes).items() if value is not None}
        return jwt.encode(claims, self._key, "RS256", {"kid": self._key_id})
