"""Plain text, Markdown and HTML, reduced to the prose that a reader sees.

Nothing here builds a tree, so the cost is linear however deeply the markup nests.
"""

import html
import re

LONGEST = 20_000
"""Characters of prose that are read. What a text is about is plain well before that."""

_PAUSE = " | "  # ends a phrase, as punctuation does
_EMBEDDED = re.compile(r";base64,[A-Za-z0-9+/=]*")
_UNSEEN = re.compile(  # each search ends at the next opener, so unclosed ones cost no more than one reading
    r"<(?<!`<)(?:!--(?:(?!<!--|-->).)*+-->|(script|style|svg)\b[^<]*+(?:<(?!/?\1\b)[^<]*+)*+</\1\s*>)", re.S | re.I
)
_BLOCK = re.compile(r"</?(?:p|div|li|h[1-6]|br|td|th|pre|blockquote)\b[^<>]*>", re.I)
_INLINE = re.compile(r"</?[a-zA-Z][^<>\n]*+(?:\n(?![\n>])[^<>\n]*+)*+>")  # neither a blank line nor a quotation
_TARGET = re.compile(r"\]\([^()\s]*\)")
_URL = re.compile(r"https?://[!#-'*-;=?-Z_a-z~]*")
_GAP = re.compile(r"[\s|]{4,}")
_LONG_NUMBER = re.compile(r"&#\d{9,}")  # no character has such a code, and `int` refuses thousands of digits


def prose(markup: str) -> str:
    """The start of what a reader sees, without tags, comments, scripts and link targets."""
    text = _EMBEDDED.sub("", markup)[: 8 * LONGEST]
    if "<" in text:
        text = _INLINE.sub(" ", _BLOCK.sub(_PAUSE, _UNSEEN.sub(" ", text)))
    text = _URL.sub(" ", _TARGET.sub(" ", text))
    if len(text) > LONGEST:
        text = _GAP.sub(_PAUSE, text)[:LONGEST]
    return html.unescape(_LONG_NUMBER.sub(" ", text)).replace("\n\n", _PAUSE).strip(" |\n\r\t")
