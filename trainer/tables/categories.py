"""Which spellings in a column are one category."""

import re
from collections import Counter
from collections.abc import Sequence

from .cells import DASHES, category_key, number_name

Spellings = dict[str, Counter[str]]  # for each category's key, how often it is spelt in each way

_ALLELE_PAIRS = re.compile(r"(([a-z])[/ ]?\2 ?)+")  # the key of Bb, B/b or AaBb
_ANSWERS = {"y", "n", "no", "m", "f"}  # short, yet the same in either case


def name_categories(spellings: Spellings, cased: set[str]) -> dict[str, str]:
    """The category of each spelling, in order: numbers by value, then text. `cased` keys keep their case."""
    numbers = {key for key in spellings if not key[0].isalpha() and number_name(key, ".")}
    words = spellings.keys() - numbers
    if numbers and words <= DASHES:
        words = set()
    names: dict[str, str] = {}
    for key in sorted(numbers, key=lambda key: float(key) if "." in key or "e" in key else int(key)):
        names |= dict.fromkeys(spellings[key], key)
    for key in sorted(words):
        texts = sorted(spellings[key])
        commonest = key if key in ("true", "false") else max(texts, key=spellings[key].__getitem__)
        names |= {text: text if key in cased else commonest for text in texts}
    return names


def genotypes(spellings: Spellings) -> set[str]:
    """The keys of pairs such as BB, Bb and bb, if most of the column is written so."""
    pairs = {key: texts for key, texts in spellings.items() if _ALLELE_PAIRS.fullmatch(key)}
    is_most = 2 * sum(map(Counter.total, pairs.values())) > sum(map(Counter.total, spellings.values()))
    is_mixed = any(not text.isupper() and not text.islower() for texts in pairs.values() for text in texts)
    return set(pairs) if is_most and (is_mixed or len(spellings) == 1) else set()


def doubtful_merger(spellings: Spellings, cased: set[str]) -> list[str]:
    """Spellings that are merged though their case may mean something: C and c, or mIU and MIU."""
    for key, texts in spellings.items():
        if len(texts) > 1 and key not in cased and key not in _ANSWERS:
            cases = {"".join(filter(str.isalpha, text)) for text in texts}
            is_word = len(key) > 2 and not any(text[0].islower() and not text.islower() for text in texts)
            if len(cases) > 1 and not is_word and key[0].isalpha():
                return sorted(texts)
    return []


def match_categories(names: Sequence[object], known: Sequence[object]) -> list[int | None]:
    """The position of each name among `known`. If those include genotypes such as BB and Bb, case counts."""
    has_genotypes = len(set(map(category_key, known))) < len(known)

    def key(name: object) -> object:
        return name if has_genotypes and _ALLELE_PAIRS.fullmatch(category_key(name)) else category_key(name)

    positions = {key(name): position for position, name in enumerate(known)}
    return [positions.get(key(name)) for name in names]
