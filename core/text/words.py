"""Prose to tokens, in any script."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from importlib.metadata import version
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import regex

from core.jit import Array
from core.text import segmentation
from core.text.languages import ENGLISH, as_stem, language_of_word, lower, stem
from core.text.runs import Runs, split
from core.text.stopwords import BEFORE_VERBS, FILLERS, is_stopword
from core.text.tokens import (
    CAPITAL,
    FILLER,
    GLUED,
    HAN,
    HASH_SHIFT,
    JOINED,
    LENGTH,
    NUMBER,
    PAUSE,
    STOP,
    VERBAL,
    extend,
    join,
    token,
)

_LONGEST_NAME = 200  # characters, which a tag passes only where NFKC has expanded it

_KANA = r"\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c]--[\p{{Han}}{_KANA}가-힣{_UNSPACED}]]"
_ELIDED = (
    r"(?i:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|un|(?:da|de|ne|su|a|que)ll|quest|com|dov)'(?=(?i:[aeiouyhàâèéêîôœ]))"
)
_PIECE = regex.compile(
    rf"""(?P<han>[\p{{Han}}{_KANA}]+) | (?P<hangul>[가-힣]{{1,30}}) | (?P<unspaced>[{_UNSPACED}]+)
    | (?P<elided>{_ELIDED})
    | (?P<word> \.(?i:net)(?!{_LETTER}) | \d+(?:\.\d+)+
              | {_LETTER}+ (?: '{_LETTER}+ | \+\+(?![{_LETTER}--\d]) | \#(?!{_LETTER}) )? )
    | (?P<glue>\s|(?<=\w)[-._/&](?=\w))
    | (?P<pause>[^\w*`]) """,
    regex.VERBOSE | regex.V1,
)
# Soft hyphens, zero-width spaces, direction marks. Persian spells words with the zero-width non-joiner.
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}ـ](?!(?<=\p{Arabic}\u200c)\p{Arabic})")
_HAS_KANA = regex.compile(f"[{_KANA}]").search
_VERB_OR_ADVERB = regex.compile(r"..[^e]ed$|...ly$|...[ai]ble$").search
_IS_KATAKANA = regex.compile(r"\p{Katakana}").match  # it marks names and terms, as capitals do
_IS_HAN = regex.compile(r"\p{Han}").match


class Text:
    """A title and a body in one language, as one sequence of tokens.

    `tokens` has one for each word or punctuation mark, and the title's come first. `units` is the same but for Chinese,
    Japanese and Korean, where it has one for each character, so that a name can be found inside a word.
    """

    def __init__(self, title: str, body: str = "", language: str = ENGLISH) -> None:
        head = _head(title)
        self.language, self._text = language, head + body.encode()
        self._bounds, sizes, self.units = _RUNS.read(self._text, language)
        self.tokens, self._ends = join(self.units, sizes)
        self.title_size: int = self._ends.item(self._bounds[:, 0].searchsorted(len(head)) - 1)

    @property
    def key(self) -> int:
        """The key of the whole text as one phrase; 0 if it has no words."""
        return reduce(extend, self.units.tolist(), 0)

    def quote(self, start: int, stop: int) -> str:
        """Those tokens as they were written."""
        first, last = self._ends.searchsorted((start + 1, stop)).tolist()
        runs = (self._text[begin:end].decode() for begin, end in self._bounds[first : last + 1].tolist())
        skipped = self._ends.item(first - 1) if first else 0
        words = [word for run in runs for word in _words(run, self.language)][start - skipped : stop - skipped]
        return words[0].written + "".join(word.glue + word.written for word in words[1:])

    def runs_of(self, positions: Array) -> Array:
        """The numbers of the runs that hold those tokens, for `spelling`."""
        return self._ends.searchsorted(positions, "right")


def library_versions() -> list[str]:
    """Those of the libraries that decide tokens. Stored tokens are of no use once one of them changes."""
    return [version(name) for name in ("PyStemmer", "stopwordsiso", "rjieba", "ipadic")]


def spelling(title: str, body: str, language: str, run: int, key: int) -> str:
    """The word that has a key in one run of a text. The other runs are not tokenised."""
    text = _head(title) + body.encode()
    start, end = split(np.frombuffer(text, np.uint8), 0)[0][run].tolist()
    return next(word.written for word in _words(text[start:end].decode(), language) if word.key == key)


def tokenise(names: Sequence[str], language: str) -> tuple[Array, Array]:
    """Many short texts at once, and past the cache: the number of tokens of each, and all their tokens."""
    units = [[unit for run in name[:_LONGEST_NAME].split() for unit in _units(run, language)] for name in names]
    tokens, ends = join(np.fromiter(chain.from_iterable(units), np.int64), np.array([len(some) for some in units]))
    return np.diff(ends, prepend=0), tokens


def plain_key(name: str, language: str) -> int:
    """The key that a one-word name has if it is taken as a stem; 0 for other names. English needs none."""
    if not name.isalpha() or (language := language_of_word(name, language)) == ENGLISH:
        return 0
    return token(as_stem(lower(name, language), language), 0) >> HASH_SHIFT


class _Word(NamedTuple):
    units: tuple[int, ...]
    glue: str  # what joins it to the word before
    written: str

    @property
    def key(self) -> int:
        return reduce(extend, self.units, 0)


def _head(title: str) -> bytes:
    return f"{title} | ".encode()


def _units(run: str, language: str) -> list[int]:
    units: list[int] = []
    for glue, words in _pieces(run, language):
        first = len(units)
        for _, some in words:
            units += some
        if glue.strip():
            units[first] |= GLUED
    return units


@lru_cache(16)  # the phrases of one run are quoted one after another
def _words(run: str, language: str) -> list[_Word]:
    pieces = _pieces(run, language)
    return [_Word(units, "" if i else glue, word) for glue, words in pieces for i, (word, units) in enumerate(words)]


def _pieces(run: str, language: str) -> Iterator[tuple[str, list[tuple[str, tuple[int, ...]]]]]:
    """Each stretch of one script: what joins it to the one before, and its words with their units."""
    if not run.isascii():  # NFKC can turn one character into 18, so its result is cut
        run = normalize("NFKC", _INVISIBLE.sub("", run))[: 2 * len(run) + 8].replace("’", "'").replace("ʼ", "'")
    glue = " "
    for match in _PIECE.finditer(run):
        if match.lastgroup == "glue":
            glue = match[0]
        elif words := _cut(match[0], match.lastgroup, language):
            yield glue, words
            glue = ""


def _cut(piece: str, kind: str | None, language: str) -> list[tuple[str, tuple[int, ...]]]:
    """The words of one match of `_PIECE`, each with its units."""
    match kind:
        case "word" if language == "tr" and "'" in piece:  # an apostrophe parts a name from its suffixes
            name, mark, suffix = piece.partition("'")
            return [(name, _stemmed(name[:LENGTH], language)), (mark + suffix, (token(suffix, STOP),))]
        case "word":
            return [(piece, _stemmed(piece[:LENGTH], language))]
        case "elided":
            return [(piece, (token(piece[:-1].lower(), STOP),))]
        case "unspaced":
            return [(pair, (token(pair, flags),)) for pair, flags in segmentation.letter_pairs(piece)]
        case "hangul":
            segments = segmentation.korean(piece)
        case "han":
            segments = (segmentation.japanese if language == "ja" or _HAS_KANA(piece) else segmentation.chinese)(piece)
        case _:
            return [(piece, (PAUSE,))]
    return [(word, _characters(word[:LENGTH], flags)) for word, flags in segments]


@lru_cache(50_000)
def _stemmed(word: str, language: str) -> tuple[int]:
    language = language_of_word(word, language)
    plain = lower(word, language).removesuffix("'s")
    acronym = 1 < len(word) < 4 and word.isupper()  # IT and US are not "it" and "us"
    flags = STOP if is_stopword(plain, language) and not acronym else 0
    flags |= CAPITAL if word != word.lower() else 0
    flags |= NUMBER if word.replace(".", "").isdigit() else 0
    flags |= FILLER if plain in FILLERS.get(language, ()) else 0
    if language == ENGLISH and (plain in BEFORE_VERBS if flags & STOP else _VERB_OR_ADVERB(plain)):
        flags |= VERBAL
    return (token(stem(plain, language), flags),)


@lru_cache(50_000)
def _characters(word: str, flags: int) -> tuple[int, ...]:
    if len(word) > 3:
        word = word.removesuffix("ー")  # サーバー and サーバ are one word
    flags |= HAN if _IS_HAN(word) else CAPITAL if _IS_KATAKANA(word) else 0
    flags |= FILLER if any(word in FILLERS[language] for language in ("zh", "ja", "ko")) else 0
    return tuple(token(letter, flags | JOINED * (i > 0)) for i, letter in enumerate(word))


_RUNS = Runs(_units)
