"""Items: what was posted, and whether it can be served."""

from collections.abc import Sequence
from operator import ne
from typing import ClassVar

import numpy as np

from core.arrays.ragged import Strings
from core.arrays.state import Table
from core.changes import Post
from core.jit import Array
from core.site.names import Names
from core.text.markup import prose
from core.text.words import Text

MENTIONED, POSTED, HIDDEN, DELETED = range(4)


class Items(Table):
    COLUMNS: ClassVar = {
        "state": np.int8,
        "own_event": np.int32,
        "taggers": np.int32,
        "withheld": np.bool_,
        "visible": np.bool_,
        "born": np.float64,
    }
    state: Array
    own_event: Array  # the event that carries a post's author and tags
    taggers: Array  # users who ever tagged it: one is enough to publish an item that was only mentioned
    withheld: Array  # set aside while a model is tested
    visible: Array
    born: Array  # when it was posted, or first tagged

    def __init__(self) -> None:
        super().__init__()
        self.ids = Names()
        self.titles = Strings()
        self.urls = Strings()
        self.bodies = Strings()  # as prose
        self.grow(1)

    def describe(self, items: Array, posts: Sequence[Post]) -> tuple[list[Text], Array]:
        """Keep the posts' titles, addresses and prose. Returns their texts, and which of those are not as before."""
        titles, bodies = [post.title for post in posts], [prose(post.body) for post in posts]
        before = zip(self.titles.get_all(items), self.bodies.get_all(items), strict=True)
        reworded = np.array(list(map(ne, before, zip(titles, bodies, strict=True))))
        self.titles.set(items, titles)
        self.urls.set(items, [post.url or "" for post in posts])
        self.bodies.set(items, bodies)
        return list(map(read, titles, bodies)), reworded

    def text(self, item: int) -> Text:
        return read(self.titles.get(item), self.bodies.get(item))

    def due(self, items: Array) -> Array:
        """Which of them should be visible."""
        state = self.state[items]
        return ((state == POSTED) | ((state == MENTIONED) & (self.taggers[items] > 0))) & ~self.withheld[items]


def read(title: str, body: str) -> Text:
    """A title, which is plain text, and a body that is already prose."""
    return Text(title[:1000], body)
