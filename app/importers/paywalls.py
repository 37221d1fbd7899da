"""The parts of a public post's HTML that only members see. A part that is never closed runs to the end."""

import re
from collections import defaultdict

_GHOST_BLOCK = re.compile(r"<!--\s*kg-gated-block:(begin|end)\b([^<>]*)>?")
_GHOST_OPEN_TO_ALL = re.compile(r"""(?<![\w"'])nonMember:["']?true\b""")
_WORDPRESS_BLOCK = re.compile(r"<!--\s*(/?)wp:([\w-]++(?:/[\w-]++)?+)((?:(?!<!--|-->).)*?)(/?)-->", re.S)
_UNSHOWN = re.compile(r'"blockVisibility"\s*:\s*false|"hideBlock"\s*:\s*true|"logged-in"')
_MEMBERS_SHORTCODES = (
    "restrict|membership|members?|members_only|members_access|members_logged_in|private|hide|premium|paywall|s2if|"
    "mepr-(?:active|show|rule)|wcm_restrict|swpm_protected|pms-restrict|um_loggedin|wpmem_logged_in|passster"
)
_SHORTCODE = re.compile(rf"\[(/?)({_MEMBERS_SHORTCODES})(?:\s[^\[\]]*)?\]", re.I)


def public_part(body: str) -> str:
    """Without Ghost's gated blocks, and WordPress's paid and hidden ones."""
    if "kg-gated-block" in body:
        body = _without_gated(body)
    return _without_blocks(body) if "wp:" in body else body


def _without_gated(body: str) -> str:
    first, *parts = _GHOST_BLOCK.split(body)
    kept = [first]
    open_to_all: list[bool] = []
    for mark, settings, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        open_to_all = [*open_to_all, bool(_GHOST_OPEN_TO_ALL.search(settings))] if mark == "begin" else open_to_all[:-1]
        if all(open_to_all):
            kept.append(text)
    return "".join(kept)


def _without_blocks(body: str) -> str:
    kept: list[str] = []
    start = depth = 0
    for mark in _WORDPRESS_BLOCK.finditer(body):
        closes, name, settings, is_empty = mark.groups()
        if name == "jetpack/paywall":
            return "".join(kept) + ("" if depth else body[start : mark.start()])
        if is_empty:
            continue
        if depth:
            depth, start = depth + (-1 if closes else 1), mark.end()
        elif not closes and (name == "premium-content/subscriber-view" or _UNSHOWN.search(settings)):
            kept.append(body[start : mark.start()])
            depth = 1
    return "".join(kept) + ("" if depth else body[start:])


def without_shortcodes(body: str) -> str:
    """Without what membership plugins enclose. One that is not closed is only words in brackets."""
    opened: dict[str, list[int]] = defaultdict(list)
    enclosed = []
    for mark in _SHORTCODE.finditer(body):
        starts = opened[mark[2].lower()]
        if not mark[1]:
            starts.append(mark.start())
        elif starts:
            enclosed.append((starts.pop(), mark.end()))
    kept, position = [], 0
    for start, end in sorted(enclosed):
        kept.append(body[position:start])
        position = max(position, end)
    return "".join(kept) + body[position:]
