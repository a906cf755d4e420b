"""A team's own backend in front of the agents. See docs/protocols.md."""

import os

import jwt
from flask import Flask, Response, abort, request
from flask.typing import ResponseReturnValue

from agentzone import AgentError, Client

app = Flask(__name__)
keys = jwt.PyJWKClient(os.environ["JWKS_URL"])
notes: dict[str, list[str]] = {}  # Your database goes here.


@app.post("/chat")
def chat() -> ResponseReturnValue:
    client = Client(os.environ["AGENTS"], request.headers.get("Authorization", ""))
    body = request.get_json()
    try:
        frames = client.stream_raw(body.get("prompt"), session_id=body.get("session_id"), agent=body.get("agent"))
    except AgentError as error:
        return {"error": {"code": error.code, "message": error.message}}, error.status
    return Response(frames, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})


@app.post("/notes")
def save_note() -> ResponseReturnValue:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    try:
        claims = jwt.decode(token, keys.get_signing_key_from_jwt(token), issuer=os.environ["ISSUER"])
    except jwt.PyJWTError:
        abort(401)
    if claims.get("client_id") != os.environ["CLIENT_ID"]:
        abort(401)
    notes.setdefault(claims["sub"], []).append(request.get_json()["text"])
    return {"saved": True, "notes": len(notes[claims["sub"]])}, 201
