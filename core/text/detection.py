"""Telling a text's language from its stop words and its letters."""

from functools import cache
from typing import NamedTuple

import numpy as np

from core.arrays.index import Index, Lookup, find
from core.jit import Array, kernel, trailing_zeros
from core.text.languages import ENGLISH, LANGUAGES, MAJOR, known, primary, script_of
from core.text.stopwords import stopwords

_WINDOW = 300  # a long text is sampled in three windows of this many characters
_MARGIN = 2.0  # in stop words: a language that is behind by less is still plausible
_ENGLISH_PRIOR = 1.25  # nearly any short English word is a stop word somewhere, so it takes more than one
_MINOR_WEIGHT = 0.8
_LEAST_COVERAGE = 0.12  # with a smaller share of stop words, a text is code, a list, or in an unknown language

_ALPHABETS = {  # letters beyond ASCII, to which those in a language's stop words are added
    "es": "áéíñóúü",
    "de": "äöüß",
    "fr": "àâçéèêëîïôœùû",
    "pt": "áàâãçéêíóôõú",
    "ru": "абвгдеёжзийклмнопрстуфхцчшщъыьэюя",
    "it": "àèéìòù",
    "nl": "éëï",
    "pl": "ąćęłńóśźż",
    "tr": "âçğıöşü\u0307",
    "fa": "ءآئابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی",
    "vi": "àáâãèéêìíòóôõùúýăđĩũơư" + "".join(map(chr, range(0x1EA1, 0x1EFA, 2))),
    "cs": "áčďéěíňóřšťúůýž",
    "uk": "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
    "hu": "áéíóöőúüű",
    "ar": "".join(map(chr, range(0x621, 0x653))),
    "ko": "".join(map(chr, range(0xAC00, 0xD7A4))),
    "bg": "абвгдежзийклмнопрстуфхцчшщъьюя",
    "ro": "ăâîșțşţ",
}
_EN, _ZH, _JA, _TH = map(LANGUAGES.index, (ENGLISH, "zh", "ja", "th"))
_COUNT, _MAJOR_COUNT = len(LANGUAGES), len(MAJOR)
_LETTER = 1 << 62  # in a mask whose other bits are languages


class Detection(NamedTuple):
    language: str  # the best guess
    sure: bool
    scores: Array  # float32, by position in `LANGUAGES`

    def plausible(self) -> Array:
        """The positions in `LANGUAGES` of those that the text does not rule out."""
        return np.flatnonzero(self.scores > self.scores.max() - _MARGIN)


def detect(title: str, body: str) -> Detection:
    """`body` is prose. The cost does not grow with its length."""
    if len(body) > 3 * _WINDOW:
        middle = len(body) // 2
        body = f"{body[:_WINDOW]} {body[middle - _WINDOW : middle]} {body[-2 * _WINDOW : -_WINDOW]}"
    best, sure, scores = _score(_code_points(f"{title[:_WINDOW]} {body} ".lower()), *_tables())
    return Detection(LANGUAGES[best], sure, scores)


def language_of(declared: str | None, title: str, body: str) -> str | None:
    """A post's language, such as `pt`: that of its BCP 47 tag, or else that of its prose, or None if in doubt."""
    if declared:
        return known(declared) or primary(declared)
    language, sure, _ = detect(title, body)
    return language if sure else None


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@cache
def _tables() -> tuple[Array, Lookup, Array]:
    """Masks of languages: for each letter, and for each stop word, with the index that numbers those."""
    letters = np.array([_LETTER * chr(code).isalpha() for code in range(0xD800)])
    index, masks = Index(), np.zeros(sum(len(stopwords(language)) for language in LANGUAGES), np.int64)
    for bit, language in enumerate(LANGUAGES):
        if bit not in (_ZH, _JA, _TH):
            words = " ".join(word for word in stopwords(language) if word.isalpha() or not word.isascii())
            codes = _code_points(words + _ALPHABETS.get(language, ""))
            letters[codes[(codes >= 0xC0) & (codes < len(letters))]] |= _LETTER | 1 << bit
            letters[ord("a") : ord("z") + 1] |= (script_of(language) == "LATIN") << bit
            masks[index.add(_hashes(_code_points(words + " ")))] |= 1 << bit
    return letters, index.lookup, masks


@kernel
def _extend(code: int, letter: int) -> int:
    return (code ^ letter) * 0x100000001B3


@kernel
def _hashes(words: Array) -> Array:
    """The hash of each word in code points where a space follows each."""
    hashes, n, code = np.empty(len(words), np.int64), 0, 1
    for letter in words:
        if letter == 32:
            hashes[n], n, code = code, n + 1, 1
        else:
            code = _extend(code, letter)
    return hashes[:n]


@kernel
def _score(text: Array, letters: Array, index: Lookup, masks: Array) -> tuple[int, bool, Array]:
    """The best language, whether it is beyond doubt, and every language's score.

    A distinct stop word scores 1, or half that if it is one letter. A distinct word with letters beyond ASCII scores
    1/2 for the languages that can spell it. Scripts without spaces score by the character.
    """
    scores, covered = np.zeros(_COUNT, np.float32), np.zeros(_COUNT, np.float32)
    seen = np.zeros(1024, np.int64)
    words, size, code, spellers, plain = 0, 0, 1, -1, True
    for letter in text:
        if 0x4E00 <= letter < 0xA000:
            scores[_ZH] += 0.4
            scores[_JA] += 0.25
        elif 0x3041 <= letter < 0x3100:
            scores[_JA] += 0.6
        elif 0xE01 <= letter < 0xE50:
            scores[_TH] += 0.2
        elif letter < len(letters) and letters[letter]:
            size, code = size + 1, _extend(code, letter)
            spellers, plain = spellers & letters[letter], plain and letter < 128
            continue
        if size:
            number = find(index, code)
            listers, spellers = masks[number] if number >= 0 else 0, 0 if plain else spellers
            new, seen[code >> 20 & 1023] = seen[code >> 20 & 1023] != code, code
            scoring = (listers | spellers) & _LETTER - 1
            while scoring:
                bit = trailing_zeros(scoring)
                covered[bit] += listers >> bit & 1
                scores[bit] += new * (min(size, 2) * (listers >> bit & 1) + (spellers >> bit & 1)) / 2
                scoring &= scoring - 1
            words, size, code, spellers, plain = words + 1, 0, 1, -1, True
    best, second = 0, np.float32(0)
    for i in range(1, _COUNT):
        scores[i] *= _MINOR_WEIGHT if i >= _MAJOR_COUNT else 1
        second = max(second, min(scores[i], scores[best]))
        best = i if scores[i] > scores[best] else best
    latin = letters[97] >> best & 1
    sure = scores[best] - second >= max(_MARGIN, scores[best] / 10)
    sure &= not latin or covered[best] >= _LEAST_COVERAGE * words
    return _EN if latin and scores[best] < scores[_EN] + _ENGLISH_PRIOR else best, sure, scores
