"""Which language a tag names, and which a text is in."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from facenamer.text.words import folded_words, word_set

_FREQUENT_WORDS = {
    "en": word_set("the you i to and it that what this is of have we your with are don't i'm it's not be just my"),
    "de": word_set("ich du das ist nicht sie und der die wir ein zu mit mich dich auf dass bist habe sind eine wie"),
    "es": word_set("que el la y es los por una para con está pero lo las del yo eso muy eres estoy tienes mi"),
    "it": word_set("che non il di è la per sono una ho sei questo ma della cosa ti gli hai mio perché io lo mi"),
    "nl": word_set("ik je het een dat niet van is en we wat zijn op maar voor met hij heb ben mijn jij dit"),
    "fr": word_set("je vous le pas et les est c'est une il nous pour dans qui que la ce suis avec mais j'ai"),
    "pt": word_set("não que você o um uma é eu com para os isso está ele mas meu muito em por"),
    "no": word_set("jeg det er ikke du og å på vi har til meg deg av som hva at en"),
}


def language_code(tag: str) -> str | None:
    """The two-letter code for de, ger, deu, German or pt-BR; None for anything else."""
    from iso639 import Lang, is_language

    base = tag.strip().replace("_", "-").split("-")[0]
    for spelling in (base.lower(), base.title()):
        if is_language(spelling) and (code := Lang(spelling).pt1):
            return "no" if code in ("nb", "nn") else str(code)
    return None


def guess_language(texts: Iterable[str]) -> str | None:
    """None when the text is too short to tell, or in a language not listed here."""
    counts = Counter(folded_words(" ".join(islice(texts, 300))))
    hits = {code: sum(counts[word] for word in words) for code, words in _FREQUENT_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] >= max(3, 0.12 * counts.total()) else None
