"""Giving a corpus's posts URLs, so that the links between them, which are the labels for related items, resolve.

The corpora have no URLs. A link is taken to point to a post when the last part of its path is the post's slug, or the
number of an article or a question.
"""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from core.changes import Post

_LINKS = (
    re.compile(r"\[(?P<text>[^\]]*)\]\((?P<url>[^)\s]+)[^)]*\)"),
    re.compile(r"""<a\s[^>]*?href=["'](?P<url>[^"']+)[^>]*>(?P<text>.*?)</a>""", re.S),
    re.compile(r"""(?:link:|(?=https?://))(?P<url>[^\s\[\]<>")]+)(?:\[(?P<text>[^\]]*)\])?"""),
)
_NUMBERED = re.compile(r"(?:^/article-|startups[\w.]*/q(?:uestions)?/)(\d+)")
_OWN_SITE = re.compile(r"/|.*/20\d\d/\d\d/")
_DATE = re.compile(r"^\d{4}(?:-\d\d){2}(?:(?:-\d\d){3})?-")
_REWRITTEN = re.compile(r"\[[^\]]*\]\(/post/(\d+)/\)")


class LinkedPost(NamedTuple):
    post: Post
    targets: dict[int, str]
    """The earlier posts that it links to: their ids, by their places in the corpus."""

    def without_links(self, places: Container[int]) -> Post:
        """Less its links to those posts, and the links' text, which is often the other post's title."""
        return self.post._replace(body=_REWRITTEN.sub(lambda m: m[0] * (int(m[1]) not in places), self.post.body))


def linked(posts: Sequence[Post]) -> list[LinkedPost]:
    """The posts, oldest first, with URLs, and with their links to earlier ones rewritten as Markdown links to those."""
    earlier: dict[str, int] = {}

    def rewrite(link: re.Match[str]) -> str:
        place = earlier.get(_slug_of_url(link["url"]))
        return link[0] if place is None else f"[{(link['text'] or 'link').replace(']', '')}](/post/{place}/)"

    found = []
    for place, post in enumerate(posts):
        body = post.body
        for pattern in _LINKS:
            body = pattern.sub(rewrite, body)
        targets = {int(target): posts[int(target)].id for target in _REWRITTEN.findall(body)}
        found.append(LinkedPost(post._replace(body=body, url=f"https://example.org/post/{place}/"), targets))
        earlier[_DATE.sub("", re.sub(r"/index[^/]*$|\.(?:md|markdown)$", "", post.id).rpartition("/")[2])] = place
    return found


def _slug_of_url(url: str) -> str:
    if numbered := _NUMBERED.search(url):
        return numbered[1]
    slug = re.split("[#?]", url)[0].rstrip("/").rpartition("/")[2].removesuffix(".html")
    return slug if _OWN_SITE.match(url) and not slug.isdigit() else "/"
