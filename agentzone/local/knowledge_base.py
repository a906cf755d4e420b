"""Knowledge Base `Retrieve`. The emulator holds whole documents, and Bedrock returns their best passages."""

import asyncio
import re
import sys
from typing import Any

from agentzone.local.keywords import scores
from agentzone.local.stand_ins import Call, StandIns

PASSAGE_CHARACTERS = 1200
DEFAULT_RESULTS = 5


def install(server: StandIns) -> None:
    async def retrieve(call: Call) -> dict[str, Any]:
        search = call.params.get("retrievalConfiguration", {}).get("vectorSearchConfiguration", {})
        every_document = {"vectorSearchConfiguration": search | {"numberOfResults": sys.maxsize}}
        found = await call.forward({"retrievalQuery": {"text": "*"}, "retrievalConfiguration": every_document})
        query = call.params["retrievalQuery"].get("text", "")
        best = await asyncio.to_thread(_best_passages, query, found["retrievalResults"])
        return {"retrievalResults": best[: search.get("numberOfResults", DEFAULT_RESULTS)]}

    server.handle("bedrock-agent-runtime", "Retrieve", retrieve)


def _best_passages(query: str, documents: list[dict[str, Any]]) -> list[dict[str, Any]]:
    passages = [(document, text) for document in documents for text in _passages(document["content"]["text"])]
    results = [
        document | {"content": {"type": "TEXT", "text": text}, "score": round(score, 4)}
        for (document, text), score in zip(passages, scores(query, [text for _, text in passages]), strict=True)
        if score
    ]
    return sorted(results, key=lambda result: -result["score"])


def _passages(text: str) -> list[str]:
    """A passage starts at each Markdown heading, and ends between two words."""
    sections = re.split(r"^(?=#+ )", text, flags=re.MULTILINE)
    piece = re.compile(rf"\S.{{0,{PASSAGE_CHARACTERS}}}(?!\S)|\S{{1,{PASSAGE_CHARACTERS}}}", re.DOTALL)
    return [passage.strip() for section in sections for passage in piece.findall(section)]
