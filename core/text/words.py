"""Prose to tokens, in any script and with no language setting.

A token is one integer: the hash of a word's stem, the stem's length, and a few flags. The hash is polynomial, so a
phrase's key follows from its tokens and ignores where they were cut: `start-up`, `Startups` and `start up` have
one key, as do two segmentations of a Chinese name.
"""

from functools import lru_cache, reduce
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import regex
import Stemmer

from core.jit import kernel
from core.text.runs import Runs
from core.text.stopwords import STOPWORDS

LENGTH = 63  # the bits that hold the stem's length, which is cut to fit
PAUSE = 1 << 6  # punctuation: no phrase crosses it
STOP = 1 << 7  # a stop word
CAPITAL = 1 << 8  # written with a capital
NUMBER = 1 << 9
FRAGMENT = 1 << 10  # two letters of a script that has no spaces, and no dictionary here
HAN = 1 << 11
HASH_SHIFT = 12

_BASE = 0x5DEECE66D1F35
_HASHES = (1 << 51) - 1
_POWERS = np.array([pow(_BASE, length, _HASHES + 1) for length in range(LENGTH + 1)])

_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ー{_UNSPACED}]]"
_PIECE = regex.compile(
    rf"""(?P<han>\p{{Han}}+) | (?P<unspaced>[{_UNSPACED}]+)
    | (?P<word> \.(?i:net)(?!{_LETTER}) | \d+(?:\.\d+)+
              | {_LETTER}+ (?: '\p{{Latin}}{{1,2}}(?!{_LETTER}) | \+\+(?![{_LETTER}--\d]) | \#(?!{_LETTER}) )?
              | [\p{{Katakana}}ー]+ | \p{{Hiragana}}+ )
    | (?P<glue>\s|(?<=\w)[-._/&](?=\w))
    | (?P<pause>[^\w*`]) """,
    regex.VERBOSE | regex.V1,
)
_GRAPHEME = regex.compile(r"\X")
_PARTICLE = regex.compile(r"\p{Hiragana}{1,3}")
_ENGLISH, _RUSSIAN = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("russian", 0)


class Text:
    """A title and a body, as one sequence of tokens."""

    def __init__(self, title: str, body: str = "") -> None:
        head = f"{title} | ".encode()
        self._text = head + body.replace("，", "， ").replace("。", "。 ").encode()  # short runs are quick to quote
        self._bounds, sizes, self.tokens = _RUNS.read(self._text)
        self._ends = sizes.cumsum()  # of each run's tokens
        self.title_size: int = self._ends.item(self._bounds[:, 0].searchsorted(len(head)) - 1)

    @property
    def key(self) -> int:
        """The key of the whole text as one phrase; 0 if it has no words."""
        return reduce(extend, self.tokens.tolist(), 0)

    def quote(self, start: int, stop: int) -> str:
        """Those tokens as they were written."""
        first, last = self._ends.searchsorted((start + 1, stop)).tolist()
        runs = (self._text[begin:end].decode() for begin, end in self._bounds[first : last + 1].tolist())
        skipped = self._ends.item(first - 1) if first else 0
        pieces = [piece for run in runs for piece in _pieces(run)][start - skipped : stop - skipped]
        return pieces[0].word + "".join(piece.glue + piece.word for piece in pieces[1:])


@kernel
def extend(key: int, token: int) -> int:
    """The key of a phrase with one more token. The empty phrase has the key 0, and a pause adds nothing."""
    return (key * _POWERS[token & LENGTH] + (token >> HASH_SHIFT)) & _HASHES


class _Piece(NamedTuple):
    token: int
    glue: str  # what joins it to the piece before
    word: str  # as written


@lru_cache(16)  # the phrases of one long run are quoted one after another
def _pieces(run: str) -> list[_Piece]:
    pieces, glue = [], " "
    # In slices, since putting a long row of combining marks in order takes quadratic time.
    plain = "".join([normalize("NFKC", run[start : start + 500]) for start in range(0, len(run), 500)])
    for match in _PIECE.finditer(plain.replace("’", "'")):
        piece, kind = match[0], match.lastgroup
        if kind == "glue":
            glue = piece
            continue
        if kind == "han":
            import rjieba  # its dictionary takes a moment to load, which a site without Chinese is spared

            words, flags = rjieba.cut(piece), HAN
        elif kind == "unspaced":
            letters = _GRAPHEME.findall(piece)
            words, flags = [a + b for a, b in zip(letters, letters[1:] or [""], strict=False)], FRAGMENT
        else:
            words, flags = [piece], 0
        for word in words:
            pieces.append(_Piece(PAUSE if kind == "pause" else _token(word) | flags, glue, word))
            glue = ""
    return pieces


@lru_cache(50_000)
def _token(word: str) -> int:
    lower = word.casefold().removesuffix("'s")
    acronym = len(word) > 1 and word.isupper() and len(word) < 4  # IT and US are not "it" and "us"
    flags = STOP if (lower in STOPWORDS and not acronym) or _PARTICLE.fullmatch(word) else 0
    flags |= CAPITAL if word != word.lower() else 0
    flags |= NUMBER if word.replace(".", "").isdigit() else 0
    stem = (_ENGLISH if lower.isascii() else _RUSSIAN).stemWord(lower[:LENGTH])
    code = 0
    for letter in stem:
        code = (code * _BASE + ord(letter)) & _HASHES
    return code << HASH_SHIFT | flags | len(stem)


_RUNS = Runs(lambda run: [piece.token for piece in _pieces(run)])
