"""Ranks texts by the words that they share with a query: what stands in for embeddings."""

import math
import re
from collections import Counter
from collections.abc import Sequence

FILLER = re.compile(
    r"a|about|an|and|any|are|at|be|can|could|do|does|for|from|get|have|how|i|if|in|is|it|me|my|of|on|or|please"
    r"|s|tell|that|the|there|this|to|we|what|when|which|will|with|would|you|your"
)
ENDING = re.compile(r"(?<=...)(?:(.)\1(?:ing|ed)|ing|ed|ies|y|es|e|(?<!s)s)$")


def scores(query: str, texts: Sequence[str]) -> list[float]:
    """For each text, the share of the query that it holds, from 0 to 1. Rare words count for more."""
    stems = [_stems(text) for text in texts]
    holders = Counter(stem for text in stems for stem in text)
    weights = {stem: math.log(1 + len(texts) / (holders[stem] or 1)) for stem in _stems(query)}
    return [sum(weights[stem] for stem in text & weights.keys()) / (sum(weights.values()) or 1) for text in stems]


def _stems(text: str) -> set[str]:
    return {ENDING.sub(r"\1", word) for word in re.findall(r"\w+", text.lower()) if not FILLER.fullmatch(word)}
