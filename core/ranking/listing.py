"""A ranking of items, as its caller is given it."""

from core.queries import Details, Recommendation
from core.ranking.pipeline import Ranking
from core.site.site import Site


def describe(site: Site, ranking: Ranking) -> list[Recommendation]:
    table, items = site.items, ranking.ids
    strings = table.ids.strings.get_all(items), table.titles.get_all(items), table.urls.get_all(items)
    return [
        Recommendation(id_, title, url or None, score, reasons)
        for id_, title, url, score, reasons in zip(*strings, ranking.scores, ranking.reasons, strict=True)
    ]


def details(site: Site, item: int) -> Details:
    table = site.items
    author, language = site.users.ids[table.author[item]], table.languages[table.language[item]]
    return Details(author or None, table.born.item(item), site.tags_on(item), language or None, table.attributes(item))


def quoted_title(site: Site, item: int, longest: int = 80) -> str:
    """How a reason names an item."""
    name = site.items.titles.get(item) or site.items.ids[item]
    return f"“{name if len(name) <= longest else name[: longest - 1] + '…'}”"
