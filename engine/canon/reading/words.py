"""The words that names in a script are made of."""

import re
from functools import lru_cache

from engine.canon.work import Gender
from engine.names import name_key

HAN = "\u3400-\u9fff\u3040-\u30ff"
"""For a character class. It has kana too, which are as spaceless."""
_HAN = re.compile(f"[{HAN}]")
WORD = re.compile(rf"[^\W_{HAN}]+(?:(?:-(?=\w)|['’](?![sS]\b))[^\W_{HAN}]+)*|[{HAN}]")
"""A Chinese character is a word. The "s" of a possessive is one too."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ORDINALS = word_set("first second third fourth fifth sixth seventh eighth ninth tenth")
ARTICLES = word_set("a an the")
PARTICLES = word_set("of the de du la le van von der di da del and to in with")
SOVEREIGNS = word_set("king queen prince princess duke duchess emperor empress")
RANKS = SOVEREIGNS | word_set("lord sir earl count countess baron captain doctor dr friar general")
"""Those that may be left off a name without its becoming someone else's, unlike "Lady"."""
WIVES_AND_DAUGHTERS = word_set("lady mrs miss ms mme madame madam mistress mlle")
HONORIFICS = (
    RANKS | WIVES_AND_DAUGHTERS | word_set("mr master rev hon canon judge uncle aunt old young")
)

_GENDERED: dict[Gender, frozenset[str]] = {
    "female": WIVES_AND_DAUGHTERS
    | word_set("""queen princess duchess empress countess woman girl gentlewoman waitress hostess
        maid witch nun governess shepherdess actress widow aunt 女"""),
    "male": word_set("""king prince duke emperor count earl baron lord sir mr man boy gentleman
        nobleman kinsman friar monk priest butler manservant footman uncle 男"""),
}
_IRREGULAR = {"children": "child", "people": "person", "thieves": "thief", "wives": "wife"}


def is_han(text: str) -> bool:
    return _HAN.search(text) is not None


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    """In lower case, and without a leading article."""
    words = tuple(WORD.findall(name_key(name)))
    return words[1:] if len(words) > 1 and words[0] in ARTICLES else words


def without_form(label: str) -> str:
    """The "Ada" of "Ada (young)"."""
    return label.replace("（", "(").partition("(")[0].rstrip() or label


def gender_of_word(word: str) -> Gender:
    return next((gender for gender, words in _GENDERED.items() if word in words), "")


def singular(word: str) -> str:
    """Of a word in lower case. One that does not look plural is returned as it is."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith("men"):
        return word[:-3] + "man"
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("ches", "sses")):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "is")) else word


def ordinary_case(name: str) -> str:
    """As a reader would write it: "Henry IV of France", for "HENRY IV OF FRANCE"."""

    def cased(found: re.Match[str]) -> str:
        word = found[0]
        if not word.isupper() or re.fullmatch(r"[IVX]+|.*\d.*", word):
            return word
        if found.start() and word.lower() in PARTICLES | {"s"} and found.end() < len(name):
            return word.lower()
        return re.sub(r"^Mc(\w)", lambda mc: "Mc" + mc[1].upper(), word.title())

    return WORD.sub(cased, name) if name.partition("(")[0].isupper() and not is_han(name) else name
