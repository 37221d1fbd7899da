"""The languages that are known, and how each one's words are stemmed."""

import re
from collections.abc import Mapping
from functools import cache
from unicodedata import name

import Stemmer

from core.text.stopwords import stopwords

ENGLISH = "en"

_MAJOR = "en es de ja fr pt ru it nl pl tr zh ar fa vi cs id ko uk hu"
_MINOR = "sv ro el da fi he sk th bg no hr lt sl ca et lv hi bn hy ur af eu gl sw tl mr gu ga eo"

MAJOR = tuple(_MAJOR.split())
"""The twenty commonest languages of the web, as ISO 639-1 codes."""

LANGUAGES = (*MAJOR, *_MINOR.split())
"""Every language that has stop words. Knowing the minor ones keeps them from being taken for major ones."""

_ALIASES = {"ms": "id", "in": "id", "nb": "no", "nn": "no", "iw": "he", "bs": "hr", "fil": "tl"}

# Snowball's stemmers answer to ISO codes. Ukrainian has none, but inflects much as Russian does.
_STEMMED_AS = {"uk": "ru", "gl": "pt", "hr": "sr", "sk": "cs"}
_LETTERS: dict[str, Mapping[int, int | None]] = {
    "uk": str.maketrans("іїєґ", "ииег", "'"),
    "ru": str.maketrans("ё", "е"),
}
_SAME_LETTERS = str.maketrans("ıيكى", "iیکی", "\u200c")  # keyboards and case folding mix these up
_REWRITES = {  # regular inflections that the stemmer would miss
    "es": {"z$": "ce"},
    "fr": {"(?<=..o)s$|(?<=[eo]u)x$": ""},
    "pt": {"ns$": "m", "[õã]es$": "ão", "(?<=..a)is$": "l", "éis$": "el", "óis$": "ol"},
    "pl": {"ó(?!w$)": "o", "dzie$": "d"},
    "uk": {"ів$": "ов", "їв$": "єв"},
    "ar": {"^(?:[وف]?[بك]?ال|[وف]?لل)?": "ال"},  # with an article, no first letter is taken for a preposition
}


def primary(tag: str) -> str:
    """The language of a BCP 47 tag: `pt` for `pt-BR`."""
    return re.split("[-_]", tag)[0].lower()


def known(tag: str | None) -> str | None:
    """The member of `LANGUAGES` that a BCP 47 tag stands for, if any."""
    code = primary(tag or "")
    code = _ALIASES.get(code, code)
    return code if code in LANGUAGES else None


def language_of_word(word: str, language: str) -> str:
    """The text's language, if the word is in its script. Otherwise the commonest language of the word's script."""
    script = _script(word[0]) if word[0].isalpha() else "LATIN"
    return language if script == script_of(language) else _default_language(script)


@cache
def script_of(language: str) -> str:
    """The script's name in Unicode: `LATIN`, `CYRILLIC`, `HANGUL`."""
    words = sorted(stopwords(language))
    return _script(words[len(words) // 2][0])


def lower(word: str, language: str) -> str:
    """Turkish pairs `I` with `ı`, and `İ` with `i`."""
    return (word.replace("I", "ı") if language == "tr" else word).lower().replace("i\u0307", "i")


def stem(word: str, language: str) -> str:
    """What the forms of a lower-case word share. It is a key, and need not be a word."""
    word, stemmer = _respell(word, language), _stemmer(language)
    return ((stemmer and stemmer.stemWord(word)) or word).translate(_SAME_LETTERS)


def as_stem(word: str, language: str) -> str:
    """A lower-case word spelt as stems are, with nothing cut off.

    Stemmers often cut a word's plain form shorter than its inflected ones: Hungarian `kert` gives `ker`, but `kertben`
    gives `kert`. So a tag's name is looked for in this form too.
    """
    word = _respell(word, language).translate(_SAME_LETTERS)
    return word.replace("ó", "o") if language == "pl" else word


def _respell(word: str, language: str) -> str:
    for pattern, replacement in _REWRITES.get(language, {}).items():
        word = re.sub(pattern, replacement, word)
    return word.casefold().translate(_LETTERS.get(language, {}))


def _script(letter: str) -> str:
    return name(letter, "").partition(" ")[0]


@cache
def _default_language(script: str) -> str:
    return next((one for one in LANGUAGES if script_of(one) == script), ENGLISH)


@cache
def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(_STEMMED_AS.get(language, language), 0)
    except KeyError:
        return None
