"""The ways to find items other than by their words and tags."""

from collections.abc import Sequence

import numpy as np

from core.arrays.ragged import Strings
from core.arrays.state import State
from core.changes import Post, key
from core.jit import Array
from core.site.inverted import InvertedIndex
from core.text.links import host_of, keys_of_item, links


def attribute_key(name: str, value: str | None = None) -> int:
    """The key of one value of an attribute, or with no `value` of having the attribute at all."""
    return key(f"attribute\0{name}" + ("" if value is None else f"\0{value}"))


def host_keys(url: str | None) -> list[int]:
    """The key of a web address's host, if it is one. All relative URLs share a key."""
    host = host_of(url) if url else None
    return [] if host is None else [key(f"host\0{host}")]


class NewKeys:
    """What some posts are to be found by."""

    def __init__(self, posts: Sequence[Post]) -> None:
        found = [links(post.body, post.url) for post in posts]
        self.link_texts = ["\n".join(link.text for link in some) for some in found]
        self.by_index = (
            [keys_of_item(post.id, post.url) if post.id else [] for post in posts],
            [[link.key for link in some] for some in found],
            [_attribute_keys(post) for post in posts],
            [host_keys(post.url) for post in posts],
        )


class Lookups(State):
    def __init__(self) -> None:
        self.addresses = InvertedIndex()  # by the keys that a link to an item can have
        self.links = InvertedIndex()  # by the keys of the links in an item
        self.attributes = InvertedIndex()
        self.hosts = InvertedIndex()  # by the host of an item's URL
        self.link_texts = Strings()  # by item: a line for each of its links

    def differ(self, items: Array, new: NewKeys) -> Array:
        """For each item, whether any of its keys is about to change."""
        return np.any([index.differs(items, keys) for index, keys in zip(self._all, new.by_index, strict=True)], axis=0)

    def store(self, items: Array, new: NewKeys) -> None:
        """Replace the keys of items that are not counted, or whose keys do not differ."""
        for index, keys in zip(self._all, new.by_index, strict=True):
            index.store(items, keys)
        self.link_texts.set(items, new.link_texts)

    def count(self, items: Array, born: Array, sign: int) -> None:
        for index in self._all:
            index.count(items, born, sign)

    @property
    def _all(self) -> tuple[InvertedIndex, ...]:
        return self.addresses, self.links, self.attributes, self.hosts


def _attribute_keys(post: Post) -> list[int]:
    return [
        attribute_key(name, value)
        for name, values in post.attributes.items()
        for value in dict.fromkeys([None, *([values] if isinstance(values, str) else values)])
    ]
