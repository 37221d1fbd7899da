"""Word breaks for the scripts in which spaces do not give them.

Each function takes letters of one script and returns (word, flags) pairs whose words add up to those letters, except
for `letter_pairs`. A dictionary is loaded when it is first needed.
"""

from collections.abc import Callable
from functools import cache

import regex

from core.text.stopwords import stopwords
from core.text.tokens import FRAGMENT, STOP

Segments = list[tuple[str, int]]

_GRAPHEME = regex.compile(r"\X")
_OKURIGANA = regex.compile(r"(?<=\P{Hiragana})\p{Hiragana}+$")
_JAPANESE_FUNCTION_NOUNS = {"代名詞", "非自立", "副詞可能", "特殊", "接続詞的", "数"}  # IPADIC's subclasses


def chinese(letters: str) -> Segments:
    stop = stopwords("zh")
    return [(word, STOP if word in stop else 0) for word in _jieba()(letters)]


def japanese(letters: str) -> Segments:
    """Nouns are words. A verb or an adjective is cut into its stem and its ending, and the rest are stop words."""
    segments: Segments = []
    for line in _mecab()(letters).splitlines():
        part, subclass, word = line.split("\t")
        if word in stopwords("ja"):
            segments.append((word, STOP))
        elif part == "名詞" and subclass not in _JAPANESE_FUNCTION_NOUNS:
            segments.append((word, FRAGMENT * (subclass == "接尾" and len(word) == 1)))
        elif part in ("動詞", "形容詞") and subclass == "自立" and (ending := _OKURIGANA.search(word)):
            segments += [(word[: ending.start()], FRAGMENT), (ending[0], STOP)]
        else:
            segments.append((word, STOP))
    return segments


@cache
def _jieba() -> Callable[[str], list[str]]:
    import rjieba

    return rjieba.cut


@cache
def _mecab() -> Callable[[str], str]:
    """Parses text into a line for each word: its part of speech, its subclass and the word."""
    import fugashi
    import ipadic

    line = r"%f[0]\\t%f[1]\\t%m\\n"
    return fugashi.GenericTagger(f'{ipadic.MECAB_ARGS} -F "{line}" -U "{line}" -E "\\\\n"').parse


def _syllables(finals: range | tuple[int, ...]) -> str:
    """A character class of the Hangul syllables with one of those final consonants. 0 is none."""
    return f"[{''.join(chr(first + final) for first in range(0xAC00, 0xD7A4, 28) for final in finals)}]"


_OPEN, _RIEUL, _NIEUN, _PAST = (_syllables((final,)) for final in (0, 8, 4, 20))
_KOREAN_NOUN = regex.compile(  # particles that vary with the syllable before them are taken only where they fit
    rf"""(?: 고양이|어린이|원숭이|호랑이|[가-힣]*(?:놀이|구이|볶이|걸이)|전문가|[가-힣]+주의|제주도|경기도|강원도
           | [가-힣]+? )
        (?P<ending> (?<=..)들?(?:의|도|만|(?<={_OPEN})[가와랑]|(?<={_OPEN}|{_RIEUL})로(?:[는도의서써]|부터)?
                              |(?<!{_OPEN})(?:이|과|이나|이랑)) | (?<=..)들
          | 들?(?: (?:에서|에게|에|한테|부터|까지|처럼|보다|마다|으로)(?:[는도의만서]|부터)?
                 | (?<={_OPEN})[는를] | (?<!{_OPEN})[은을]
                 | [와과][는의] | 입니다|이에요|예요|이었다|였다|이다|이라는|라는 )
          | (?<=..)(?: 하[고는기여며면다지게려였세]|해[서요야도]|했|합니
                   | 되[고는어었며면다지]|됐|됩니|[한된]다|시키)[가-힣]*
          | (?<=..)[한할된될] | )""",
    regex.VERBOSE,
)
_KOREAN_VERB = regex.compile(rf"{_PAST}|(?:니다|니까|[어아해세네]요|{_NIEUN}다|[지겠]만|면서|려고|는데|[어아]서)$")


def korean(letters: str) -> Segments:
    """Particles and the endings of 하다 verbs are cut from their noun by rule. Other inflected verbs are stop words."""
    if letters in stopwords("ko") or not (match := _KOREAN_NOUN.fullmatch(letters)):
        return [(letters, STOP)]
    noun, ending = letters[: match.start("ending")], match["ending"]
    flags = STOP if noun in stopwords("ko") or _KOREAN_VERB.search(noun) else 0
    if ending:
        return [(noun, flags), (ending, STOP)]
    return [(noun, flags | FRAGMENT * (noun[-1] in "다고게며던"))]  # most likely a verb, but so ends 캐나다


def letter_pairs(letters: str) -> Segments:
    """Overlapping pairs, for Thai, Lao, Khmer and Burmese, which have no dictionary here."""
    graphemes = _GRAPHEME.findall(letters)
    return [(a + b, FRAGMENT) for a, b in zip(graphemes, graphemes[1:] or [""], strict=False)]
