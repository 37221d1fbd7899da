"""The `target` that limits a cascade or a permalink to some pages."""

import re
from typing import Any

from wcmatch import fnmatch

from app.importers.sites import data

ENVIRONMENT = "production"

_WILDCARDS = {"**": "*", "*": "*([!/])", "?": "[!/]"}


def include(target: Any, path: str, language: str) -> bool | None:
    """Whether a target takes in the regular page at a logical path. None if that depends on something unknown."""
    facts = {"path": path, "kind": "page", "lang": language, "languages": language, "environment": ENVIRONMENT}
    conditions = data.table(target)
    conditions |= data.table(data.table(conditions.pop("sites", None)).get("matrix"))
    if any(patterns and not fits(facts[key], patterns) for key, patterns in conditions.items() if key in facts):
        return False
    return conditions.keys() <= facts.keys() or None


def fits(text: str, patterns: Any) -> bool:
    """Hugo's globs ignore case, `**` crosses folders wherever it stands, and a leading `! ` excludes."""
    globs = data.strings(patterns)
    for pattern in globs:
        spelt = re.sub(r"\*\*|[*?]", lambda wildcard: _WILDCARDS[wildcard[0]], pattern.removeprefix("! "))
        flags = fnmatch.BRACE | fnmatch.EXTMATCH | fnmatch.DOTMATCH | fnmatch.IGNORECASE | fnmatch.FORCEUNIX
        if any(fnmatch.fnmatch(form, spelt, flags=flags) for form in (text, text.lstrip("/"))):
            return not pattern.startswith("! ")
    return bool(globs) and all(pattern.startswith("! ") for pattern in globs)
