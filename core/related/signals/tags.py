"""The IDF-weighted cosine of the tags."""

from functools import cached_property

from core.jit import Array
from core.ranking.signal import Feature, Signal, Values
from core.related.context import ItemContext
from core.site.similarity import tag_cosines


class SharedTags(Signal[ItemContext]):
    FEATURES = (Feature("tag_cosine", 0.2),)

    def retrieve(self) -> Array:
        return self.context.filter.search_tags(self.context.content.tags, 25, 2000)

    def features(self, candidates: Array) -> Array:
        return tag_cosines(self.context.site, self.context.content.tags, candidates)

    def reason(self, candidate: int, values: Values) -> str | None:
        if not values["tag_cosine"]:
            return None
        theirs = self.context.site.counts.item_tags[candidate]["id"].tolist()
        shared = [name for tag, name in self._rarest_first if tag in theirs]
        return f"also tagged {' and '.join(shared[:2])}" if shared else None

    @cached_property
    def _rarest_first(self) -> list[tuple[int, str]]:
        table, own = self.context.site.tags, self.context.content.tags[0]
        ranked = sorted(zip(table.uses[own].tolist(), own.tolist(), table.spell(own), strict=True))
        return [(tag, name) for _, tag, name in ranked if table.offered.item(tag)]
