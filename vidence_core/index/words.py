"""Exact words: names, numbers and codes, which embeddings blur."""

import heapq
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese put no spaces between words.
_TERM = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|(\d+(?:[.:]\d+)+|[^\W_{_UNSPACED}]+)")
_PRIOR_TEXTS = 10


def terms(text: str) -> set[str]:
    """Words without case or accents, whole numbers such as 10.04, and character pairs where there are no spaces."""
    decomposed = unicodedata.normalize("NFKD", re.sub(r"(?<=\d),(?=\d{3})", "", text).casefold())
    bare = "".join(character for character in decomposed if not unicodedata.combining(character))
    return {pair or word for pair, word in _TERM.findall(bare)}


def spaced(text: str) -> str:
    """The words in order, each between spaces, so that `in` finds a phrase however it is punctuated."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def heft(term: str) -> float:
    """How much a term says, in any language: little if it is a short word, and most if it is long or a number."""
    return 1.0 if any(map(str.isdigit, term)) else min(1.0, len(term.encode()) / 6) ** 2


class WordIndex:
    def __init__(self, texts: Sequence[str]):
        self.size = len(texts)
        self.places: dict[str, list[int]] = defaultdict(list)
        for place, text in enumerate(texts):
            for term in terms(text):
                self.places[term].append(place)


class WordWeights:
    """A query's terms, weighed by heft and by rarity in the texts searched. The weights sum to 1."""

    def __init__(self, query: str, indexes: Sequence[WordIndex]):
        size = sum(index.size for index in indexes)
        counts = {term: sum(len(index.places.get(term, ())) for index in indexes) for term in sorted(terms(query))}
        rarity = {term: heft(term) * math.log(1 + (size + _PRIOR_TEXTS) / (1 + n)) for term, n in counts.items()}
        self.weights = {term: weight / sum(rarity.values()) for term, weight in rarity.items()}

    def share(self, text: str) -> float:
        """How much of the query a text holds."""
        held = terms(text)
        return sum(weight for term, weight in self.weights.items() if term in held)

    def best(self, index: WordIndex, top: int) -> list[tuple[int, float]]:
        """The places of the texts that hold most of the query, with their shares."""
        shares: dict[int, float] = defaultdict(float)
        for term, weight in self.weights.items():
            for place in index.places.get(term, ()):
                shares[place] += weight
        return heapq.nlargest(top, shares.items(), key=lambda pair: pair[1])
