"""What the columns of a table and the keys of front matter say about who may see an item."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from app.importers.values import FLAGS, word

_HIDING = {
    "hidden": "hidden invisible unpublished",
    "draft": "draft",
    "private": "private confidential",
    "unlisted": "unlisted",
    "paid": "paid paywall paywalled gated membersonly memberonly subscribersonly subscriberonly",
    "deleted": "deleted trashed removed",
}
# These have other uses too, as in `hide: [footer]` and `members: 25`, so only a plain "true" counts.
_HIDING_IF_TRUE = (
    "hide secret internal protected restricted encrypt encrypted premium members subscribers spam ispm wip"
)
_OTHERS = {
    "restricted": _HIDING_IF_TRUE,
    "published": "published publish",
    "public": "public visible listed shared approved accessibleforfree",
    "status": "status publishstatus publicationstatus",
    "visibility": "visibility visibilitystatus privacy privacystatus privacysetting",
    "access": "access audience state",
    "password": "password",
}
_FIELD_OF = {name: field for field, names in (_HIDING | _OTHERS).items() for name in names.split()}
FIELDS = list(_HIDING | _OTHERS)

_NAME = re.compile(
    "(?:dg|is|was|mark(?:ed)?as|for|post|page|item|entry|article|content)*"
    f"({'|'.join(_FIELD_OF)})"
    "(?:post|page|item|entry|article|content|flag|only|level|protected)*"
)
_WHEN_GONE = re.compile("(deleted|trashed|removed|hidden|unpublished)(at|on|date)")
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+")
_TELLING_WORDS = {"private", "unlisted", "paid", "paywall", "paywalled"}
_OTHER_SENSES = {"not", "non", "no", "count", "total", "amount", "id"}
_NOTHING = {"", "null", "none", "nan", "n/a", "\\n", "0000-00-00 00:00:00"}

_PUBLIC = "publish published public live active visible everyone"
_WITHHELD = (
    "draft drafts pending future scheduled private hidden unlisted unpublished trash trashed deleted spam skip secret "
    "internal protected restricted members membersonly subscribers subscribersonly paid premium tiers sent "
    "onlypaid onlyfree founding direct followers"
)
_HIDES = dict.fromkeys(_PUBLIC.split(), False) | dict.fromkeys(_WITHHELD.split(), True)


@lru_cache(maxsize=1024)
def field_of(name: str, chosen: tuple[tuple[str, str], ...] = (), in_table: bool = False) -> str | None:
    """The field that the user chose a name for, or else the one that it plainly means."""
    own = (field for field, own_name in chosen if own_name and plain(own_name) == plain(name))
    field = next(own, None) or _meaning(name, in_table)
    return field if field in FIELDS and (field, "") not in chosen else None


def _meaning(name: str, in_table: bool) -> str | None:
    """Themes use `hidden` of a page's parts, as in `toc_hidden`, so only in a table does that word tell by itself."""
    if found := _NAME.fullmatch(plain(name)):
        return _FIELD_OF[found[1]]
    if _WHEN_GONE.fullmatch(plain(name)):
        return "deleted"
    words = set(map(str.lower, _WORD.findall(name)))
    tells = words & _TELLING_WORDS or (in_table and "hidden" in words)
    return "restricted" if tells and not words & _OTHER_SENSES else None


def hides(field: str, value: Any) -> bool | None:
    """None if the value says nothing, and a `ValueError` if it is not clear what it says."""
    keyword = word(value)
    if field == "password":
        return bool(keyword) or None
    if keyword in _NOTHING:
        return None
    if field in ("status", "visibility", "access"):
        verdict = _HIDES.get(plain(keyword))
        if verdict is None and field != "access":
            raise ValueError(f"{keyword!r} is not a state such as published, draft or private")
        return verdict
    flag = FLAGS.get(keyword)
    if field == "restricted":
        return flag
    if flag is None and field == "deleted":  # the time of the deletion
        return True
    if flag is None and (field in _HIDING or not any(map(str.isdigit, keyword))):  # the others may be dates or counts
        raise ValueError(f"{keyword!r} is not true or false")
    return bool(flag) if field in _HIDING else flag is False


def reason_in(front_matter: Mapping[str, Any], chosen: Mapping[str, str]) -> str | None:
    """The first key that hides a post. A site may have states of its own, but any other doubt hides."""
    for name, value in front_matter.items():
        if field := field_of(name, tuple(chosen.items())):
            try:
                if hides(field, value):
                    return f"marked by `{name}`"
            except ValueError:
                if field != "status":
                    return f"the value of `{name}` is not understood"
    return None


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, normalize("NFKC", name).casefold()))
