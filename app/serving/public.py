"""The part of a site that anyone may ask about."""

import logging
from collections.abc import Sequence
from typing import Any
from urllib.parse import urljoin

from app.filters import parse_filters
from app.serving.live import LiveEngine
from app.settings import Settings
from core.changes import Attributes
from core.queries import ItemFilter, Recommendation, RelatedQuery
from core.text.links import host_of

logger = logging.getLogger(__name__)


class PublicSite:
    """The visible posts that are on the public origins and pass the public filter. It knows of no others."""

    def __init__(self, settings: Settings, live: LiveEngine) -> None:
        filters = parse_filters(settings.public_filter)
        self.name = " ".join([*settings.public_origins, settings.public_filter])
        """Tells apart, in a shared cache, the replies of workers whose settings differ."""
        self._conditions = filters.conditions()._replace(origins=tuple(settings.public_origins))
        self.goes_by_tags = bool(filters.tag or filters.exclude_tag)
        """Otherwise no tagging changes which posts are public, or what is shown of them."""
        self._min_score = filters.min_score
        self._live = live
        self._checked_at: object = None
        self._fault: str | None = None

    def related(self, url: str, n: int, viewed: Sequence[str]) -> list[dict[str, Any]]:
        if not self._is_open():
            return []
        engine = self._live.engine
        here, *seen = engine.items_at([url, *viewed], self._conditions)
        if not here:
            return []
        # A page may have been stored under several ids. The first stands for it, and none is listed.
        twins = [item for items in (here, *seen) for item in items[1:]]
        conditions = self._conditions._replace(exclude=(*self._conditions.exclude, *twins))
        question = RelatedQuery(
            here[0],
            n,
            self._in_language_of(here[0], conditions),
            [items[0] for items in seen if items],
            self._min_score,
        )
        return [self._show(item) for item in engine.related(question)]

    def _is_open(self) -> bool:
        """Whether there is anything to serve. The log is told why not, once."""
        if (stamp := self._live.stamp(None)) != self._checked_at:
            fault = self._find_fault()
            if fault and fault != self._fault:
                logger.warning("The public routes serve nothing: %s.", fault)
            self._checked_at, self._fault = stamp, fault
        return self._fault is None

    def _find_fault(self) -> str | None:
        engine, conditions = self._live.engine, self._conditions
        if name := engine.unknown_attribute(conditions):  # in `where_not`, it would let everything through
            return f"TAGLOOM_PUBLIC_FILTER names the attribute {name!r}, which no item has"
        if not engine.count(ItemFilter(origins=conditions.origins)):
            return "no visible post has a URL on one of TAGLOOM_PUBLIC_ORIGINS"
        if not engine.count(conditions):
            return "no post on TAGLOOM_PUBLIC_ORIGINS passes TAGLOOM_PUBLIC_FILTER"
        return None

    def _in_language_of(self, item: str, conditions: ItemFilter) -> ItemFilter:
        """Naming languages lifts the rule that a list keeps to its post's own, but this filter may only narrow."""
        if conditions.languages and (language := self._live.engine.details(item).language):
            own = [each for each in conditions.languages if each.partition("-")[0] == language.partition("-")[0]]
            return conditions._replace(languages=own)
        return conditions

    def _show(self, item: Recommendation) -> dict[str, Any]:
        attributes = self._live.engine.details(item.id).attributes
        url = _absolute(item.url, self._conditions.origins[0])
        image = _absolute(_first(attributes, "image"), url or "")
        return {"title": item.title, "url": url, "image": image, "summary": _first(attributes, "summary")}


def _first(attributes: Attributes, name: str) -> str | None:
    values = attributes.get(name, ())
    return (values if isinstance(values, str) else next(iter(values), "")).strip() or None


def _absolute(url: str | None, base: str) -> str | None:
    """None unless it is a web address."""
    return urljoin(base, url.strip()) if url and host_of(url) is not None else None
