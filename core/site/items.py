"""Items: what was posted, and whether it can be served."""

import json
from collections.abc import Sequence
from operator import ne
from typing import ClassVar

import numpy as np

from core.arrays.ragged import Ragged, Strings
from core.arrays.state import Table
from core.changes import Attributes, Post
from core.jit import Array
from core.site.copies import BINS, WORK_KEYS, sketch, work_keys
from core.site.names import Names
from core.text.detection import detect, language_of
from core.text.languages import known
from core.text.markup import prose
from core.text.words import Text

MENTIONED, POSTED, HIDDEN, DELETED = range(4)

LONGEST_TITLE = 1000  # characters that are read
_TITLE_TOKENS = 40


class Items(Table):
    COLUMNS: ClassVar = {
        "state": np.int8,
        "own_event": np.int32,
        "author": np.int32,
        "language": np.int32,
        "text_language": np.int32,
        "taggers": np.int32,
        "withheld": np.bool_,
        "visible": np.bool_,
        "born": np.float64,
        "sketches": (np.uint8, BINS),
        "works": (np.int64, WORK_KEYS),
    }
    state: Array
    own_event: Array  # the event that carries a post's author and tags
    author: Array
    language: Array  # a number of `languages`, or NONE if the post gave none
    text_language: Array  # likewise: the primary part of that, or else the one detected, if any
    taggers: Array  # users who ever tagged it: one is enough to publish an item that was only mentioned
    withheld: Array  # held out by a backtest
    visible: Array
    born: Array  # when it was posted, or first tagged
    sketches: Array  # (items, BINS): MinHashes of the texts
    works: Array  # (items, WORK_KEYS): by which translations are known

    def __init__(self) -> None:
        super().__init__()
        self.ids = Names()
        self.languages = Names()
        self.titles = Strings()
        self.title_tokens = Ragged(np.int64)
        self.urls = Strings()
        self.bodies = Strings()  # as prose
        self.attribute_json = Strings()
        self.grow(1)

    def describe(self, items: Array, posts: Sequence[Post]) -> tuple[list[Text], Array]:
        """Store what the posts say. Returns their texts, and for each whether its text differs from before."""
        titles, bodies = [post.title for post in posts], [prose(post.body) for post in posts]
        declared = [post.language or "" for post in posts]
        stored = self.titles.get_all(items), self.bodies.get_all(items)
        before = zip(*stored, self.languages.strings.get_all(self.language[items]), strict=True)
        reworded = np.array(list(map(ne, before, zip(titles, bodies, declared, strict=True))))
        texts = list(map(read, titles, bodies, declared))
        self.titles.set(items, titles)
        self.urls.set(items, [post.url or "" for post in posts])
        self.bodies.set(items, bodies)
        self.attribute_json.set(items, [json.dumps(post.attributes) if post.attributes else "" for post in posts])
        self.language[items] = self.languages.add([post.language for post in posts])
        self.sketches[items] = [sketch(text.tokens) for text in texts]
        languages = list(map(language_of, declared, titles, bodies))
        self.text_language[items] = self.languages.add(languages)
        self.works[items] = list(map(work_keys, posts, languages))
        heads = [title_tokens(text) for text in texts]
        self.title_tokens.put(items, np.array([len(head) for head in heads]), np.concatenate(heads))
        return texts, reworded

    def text(self, item: int) -> Text:
        return read(self.titles.get(item), self.bodies.get(item), self.declared_language(item))

    def declared_language(self, item: int) -> str:
        return self.languages[self.language.item(item)]

    def attributes(self, item: int) -> Attributes:
        return json.loads(self.attribute_json.get(item) or "{}")

    def due(self, items: Array) -> Array:
        """Which of them should be visible."""
        state = self.state[items]
        return ((state == POSTED) | ((state == MENTIONED) & (self.taggers[items] > 0))) & ~self.withheld[items]


def read(title: str, body: str, declared: str = "") -> Text:
    """A post's title, which is plain text, and its prose. The site has no say in its tokens."""
    return Text(title[:LONGEST_TITLE], body, known(declared) or detect(title, body).language)


def title_tokens(text: Text) -> Array:
    return text.tokens[: min(text.title_size, _TITLE_TOKENS)]
