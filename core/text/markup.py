"""Plain text, Markdown, HTML and the template languages of blogs, reduced to the prose that a reader sees.

Nothing here builds a tree, and every search for a closing mark ends at the next opening one. So the cost is linear
however deeply the markup nests, and however much of it is left unclosed.
"""

import html
import re

LONGEST = 20_000
"""Characters of prose that are read. What a text is about is plain well before that."""

_PAUSE = " | "  # ends a phrase, as punctuation does
_EMBEDDED = re.compile(r";base64,[A-Za-z0-9+/=]*")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n[\w-]+ ?[:=].*\n(?:.*\n){0,100}?\1\n")

_UNSEEN_ELEMENT = re.compile(
    r"""<(?<!`<)(?: !--(?:(?!<!--|-->).)*+-->
        | (?: (script|style|svg|template|noscript|rt|rp)\b
            | ([a-z][a-z0-9]*+)(?=[^<>]*?(?:\shidden[\s>=]|display:\s?none)) )
          [^<]*+(?:<(?!/?(?:\1|\2)\b|[^<>]*?(?:\shidden[\s>=]|display:\s?none))[^<]*+){0,2000}+</(?:\1|\2)\s*> )""",
    re.S | re.I | re.X,
)
_BLOCK = re.compile(r"</?(?:p|div|li|h[1-6]|br|td|th|pre|blockquote|figcaption|dt|dd)\b[^<>]*>", re.I)
_INLINE = re.compile(r"</?[a-zA-Z][^<>\n]*+(?:\n(?![\n>])[^<>\n]*+)*+>")  # neither a blank line nor a quotation
_WITHIN_WORD = re.compile(r"<(?:wbr ?/?|/?ruby)>")

_TEMPLATE = re.compile(  # Liquid, Jinja, Nunjucks and Hugo, and the attribute lists of kramdown and Pandoc
    r"""\{(?: %-?\s*comment\s*-?%\}(?:(?!\{%-?\s*(?:end)?comment).)*+\{%-?\s*endcomment\s*-?%\}
        | \{[<%]\s*comment\s*[>%]\}\}(?:(?!\{\{[<%]\s*/?comment).)*+\{\{[<%]\s*/comment\s*[>%]\}\}
        | %(?:(?!\{%|%\}).)*+%\} | \{(?:(?!\{\{|\}\}).){0,2000}+\}\} | \#\s(?:(?!\{\#|\#\}).)*+\#\}
        | /\*(?:(?!\{/\*|\*/\}).)*+\*/\} | (?::|[.\#][a-zA-Z])[^{}\n]*+\} )""",
    re.S | re.X,
)
_SHORTCODE = re.compile(r"\[(/?)([a-zA-Z*][\w-]*+)([\s=][^\[\]]*+|/)?\](?!\()")  # WordPress's, and BBCode
_SHORTCODE_CLOSER = re.compile(r"\[/([a-zA-Z][\w-]*+)\]")
_MEDIA_SHORTCODE = re.compile(r"\[(img|embed|youtube|video|audio|attach|vc_raw_\w++)\b[^\[\]]*+\][^\[]*+\[/\1\]", re.I)
_LONE_SHORTCODES = {"*", "hr", "br", "toc", "more", "gallery", "playlist"}
_INLINE_SHORTCODES = {"b", "i", "u", "s", "url", "color", "size", "font"}

_MATH = re.compile(r"\$\$(?:[^$\n]|\n(?!\n))++\$\$|\$(?=[^$\n]*?\\[a-zA-Z]{2})[^\s$][^$\n]*+(?<!\s)\$")
_TEX_MATH = re.compile(r"\\[(\[](?=[^\\]{0,80}+\\[a-zA-Z]{2})(?:(?!\\[()\[\]]).)*+\\[)\]]", re.S)
_TEX_COMMAND = re.compile(r"\\(?<![\w:\\]\\)(?:(?:begin|end)\{\w+\*?\}|[a-z]{2,}+)")  # outside any formula seen
_TARGET = re.compile(r"""\](?:\([^()\s]*+(?: "[^"\n]*+")?\)|: ++[/#.]\S*+)""")
_URL = re.compile(r"https?://[!#-'*-;=?-Z_a-z~]*")
_GAP = re.compile(r"[\s|]{4,}")
_PARAGRAPH = re.compile(r"\n[ \t]*+\n")
_LONG_NUMBER = re.compile(r"&#\d{9,}")  # no character has such a code, and `int` refuses thousands of digits


def prose(markup: str) -> str:
    """The start of what a reader sees: no tags, comments, scripts, shortcodes, formulas or link targets."""
    text = (_EMBEDDED.sub("", markup) if ";base64," in markup else markup)[: 8 * LONGEST]
    text = _FRONT_MATTER.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    if "{" in text:
        text = _TEMPLATE.sub(" ", text)
    if "[" in text:
        text = _TARGET.sub(" ", _without_shortcodes(text))
    if "<" in text:
        text = _INLINE.sub(" ", _BLOCK.sub(_PAUSE, _WITHIN_WORD.sub("", _UNSEEN_ELEMENT.sub("", text))))
    if "\\" in text:
        text = _TEX_COMMAND.sub(_PAUSE, _TEX_MATH.sub(_PAUSE, _MATH.sub(_PAUSE, text)))
    if "://" in text:
        text = _URL.sub(" ", text)
    if len(text) > LONGEST:
        text = _GAP.sub(_PAUSE, text)[:LONGEST]
    if "&" in text:
        text = html.unescape(_LONG_NUMBER.sub(" ", text))
    return _PARAGRAPH.sub(_PAUSE, text).strip(" |\n\t")


def _without_shortcodes(text: str) -> str:
    """Brackets are markup if they are closed, have attributes or have a name like `vc_row`. `[sic]` stays."""
    closed = {name.lower() for name in _SHORTCODE_CLOSER.findall(text)} | _LONE_SHORTCODES

    def replace(match: re.Match[str]) -> str:
        name, rest = match[2].lower(), match[3] or ""
        if name in closed or "=" in rest or ("_" in name and rest in ("", "/", " /")):
            return " " if name in _INLINE_SHORTCODES else _PAUSE
        return match[0]

    return _SHORTCODE.sub(replace, _MEDIA_SHORTCODE.sub(" ", text) if "[/" in text else text)
