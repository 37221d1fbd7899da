"""Made-up sites of any size, shaped like real ones. The same seed gives the same site.

    python -m benchmarks.sites FOLDER POSTS EVENTS

It writes posts.jsonl and events.csv, for `tagloom import`. Words, tags, topics, authors and readers all follow Zipf's
law. People lean to their own two topics, and readers to posts that are fresh and have a broad appeal.
"""

import argparse
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import orjson
from numpy.random import Generator, default_rng

from benchmarks.corpora import Json
from core.jit import Array

START, SPAN = 1_577_836_800, 5 * 365 * 86_400  # five years from 2020
WORDS = 120
KINDS = {"view": 0.78, "like": 0.14, "tag": 0.05, "dismiss": 0.02, "search": 0.01}

_STOPWORDS = ["the", "of", "and", "to", "a", "in", "is", "that", "for", "it", "with", "as", "on", "was", "this", "but"]
_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]
_COMMON_WORDS = 5_000
_ON_TASTE, _ON_TOPIC, _TAG_IN_TITLE = 0.7, 0.4, 0.5
_TITLE_WORDS, _SENTENCE_WORDS, _MOST_TAGS = 7, 14, 5
_POSTS_AT_ONCE, _EVENTS_AT_ONCE = 5_000, 200_000


class Zipf:
    """Ranks from 0. A larger `shift` flattens the head."""

    def __init__(self, count: int, shift: float = 1) -> None:
        self._bounds = np.cumsum(1 / (np.arange(count) + shift))

    def draw(self, rng: Generator, shape: int | tuple[int, int]) -> Array:
        return np.searchsorted(self._bounds, rng.random(shape) * self._bounds[-1])


class Site:
    """Posts are `p0` onwards, oldest first, and users `u0` onwards, the busiest first.

    A topic's words are those whose number leaves it as the remainder, and its commonest words are its tags.
    """

    def __init__(self, posts: int, seed: int = 0) -> None:
        self.size, self._seed = posts, seed
        self._topic_count = topics = max(int(posts**0.5 / 2), 1)
        self._topics, self._users = Zipf(topics, 3), Zipf(max(posts // 5, 1), 10)
        self._tags, self._common = Zipf(int(2 * posts**0.2) + 1), Zipf(_COMMON_WORDS)
        self._topical = Zipf(words_each := 600, 2)
        self._first_common = topics * words_each
        made_up = [_spell(number) for number in range(self._first_common + _COMMON_WORDS)]
        made_up[self._first_common : self._first_common + len(_STOPWORDS)] = _STOPWORDS
        self._words = np.array(made_up, object)

        rng = default_rng([seed, 0])
        self._tastes = self._topics.draw(rng, (max(posts // 5, 1), 2))
        self._authors = self._users.draw(rng, posts)
        self._subjects = self._choose_topics(rng, self._authors)
        self._subjects[:topics] = np.arange(topics)  # so that there is always something to read in each
        self._appeal = np.minimum(rng.pareto(1.5, posts) + 0.1, 300)

    def posts(self, words: int = WORDS) -> Iterator[Json]:
        """Their lengths are log-normal, with a mean of `words`."""
        rng = default_rng([self._seed, 1])
        for first in range(0, self.size, _POSTS_AT_ONCE):
            part = slice(first, first + _POSTS_AT_ONCE)
            for number, post in enumerate(self._write(rng, self._authors[part], self._subjects[part], words), first):
                yield {"id": f"p{number}", "created_at": START + SPAN * number // self.size, **post}

    def drafts(self, count: int, words: int = WORDS) -> list[Json]:
        """Posts that the site has not seen."""
        rng = default_rng([self._seed, 2])
        authors = self._users.draw(rng, count)
        return list(self._write(rng, authors, self._choose_topics(rng, authors), words))

    def readers(self, count: int) -> list[str]:
        """Users, each as likely as they are active."""
        return [f"u{user}" for user in self._users.draw(default_rng([self._seed, 3]), count)]

    def events(self, count: int) -> Iterator[tuple[str, str, str, str, int]]:
        """User, kind, item, tag and time, oldest first.

        Each topic's posts lie along a shelf, oldest first, each as wide as its appeal. A reader picks a topic, and
        reaches back a log-normal distance from its newest post.
        """
        rng = default_rng([self._seed, 4])
        shelf = np.argsort(self._subjects, kind="stable")
        places, edges = self._subjects[shelf] * self.size + shelf, np.cumsum(np.r_[0, self._appeal[shelf]])
        for first in range(0, count, _EVENTS_AT_ONCE):
            numbers = np.arange(first, min(first + _EVENTS_AT_ONCE, count))
            now = self._topic_count + (self.size - self._topic_count) * numbers / count  # in posts published
            users = self._users.draw(rng, len(now))
            topics = self._choose_topics(rng, users)
            oldest, end = (np.searchsorted(places, topics * self.size + bound) for bound in (0, now))
            reach = rng.lognormal(2.5, 2, len(now)) % (edges[end] - edges[oldest])
            items = shelf[np.clip(np.searchsorted(edges, edges[end] - reach) - 1, oldest, end - 1)]
            kinds = rng.choice(list(KINDS), len(now), p=list(KINDS.values()))
            tags = self._words[topics + self._topic_count * self._tags.draw(rng, len(now))]
            tags[(kinds != "tag") & (kinds != "search")] = ""
            columns = users, kinds, items, tags, (START + SPAN * now / self.size).astype(np.int64)
            for user, kind, item, tag, at in zip(*(column.tolist() for column in columns), strict=True):
                yield f"u{user}", kind, "" if kind == "search" else f"p{item}", tag, at

    def write(self, folder: Path, events: int, words: int = WORDS) -> None:
        _write_files(folder, self.posts(words), self.events(events))

    def write_growth(self, folder: Path, events: int, words: int = WORDS) -> None:
        """A tenth as much again, which is what starts a retrain. Its events go to old posts of every age."""
        drafts, end = enumerate(self.drafts(self.size // 10, words), self.size), START + SPAN
        posts = ({"id": f"p{number}", "created_at": START + SPAN * number // self.size, **it} for number, it in drafts)
        _write_files(
            folder, posts, ((*event[:4], end + (event[4] - START) // 10) for event in self.events(events // 10))
        )

    def _choose_topics(self, rng: Generator, users: Array) -> Array:
        own = self._tastes[users, rng.integers(2, size=len(users))]
        return np.where(rng.random(len(users)) < _ON_TASTE, own, self._topics.draw(rng, len(users)))

    def _write(self, rng: Generator, authors: Array, topics: Array, words: int) -> Iterator[Json]:
        count, stride = len(authors), self._topic_count
        tags = topics[:, None] + stride * self._tags.draw(rng, (count, _MOST_TAGS))
        tags[:, 2] = self._topics.draw(rng, count)  # a third tag is the broadest of another topic
        tag_counts = 1 + rng.binomial(_MOST_TAGS - 1, 0.5, count)

        lengths = _TITLE_WORDS + 1 + (words * rng.lognormal(-0.18, 0.6, count)).astype(np.int64)
        bounds = np.cumsum(np.r_[0, lengths])
        tokens = self._first_common + self._common.draw(rng, bounds[-1])
        topical = rng.random(bounds[-1]) < _ON_TOPIC
        tokens[topical] = np.repeat(topics, lengths)[topical] + stride * self._topical.draw(rng, int(topical.sum()))
        named = rng.random(count) < _TAG_IN_TITLE
        tokens[bounds[:-1][named]] = tags[named, 0]
        text = self._words[tokens]
        text[rng.random(len(text)) < 1 / _SENTENCE_WORDS] += "."

        for author, names, kept, (start, end) in zip(
            authors.tolist(), self._words[tags].tolist(), tag_counts.tolist(), pairwise(bounds.tolist()), strict=True
        ):
            yield {
                "author": f"u{author}",
                "title": " ".join(text[start : start + _TITLE_WORDS].tolist()),
                "body": " ".join(text[start + _TITLE_WORDS : end].tolist()),
                "tags": list(dict.fromkeys(names[:kept])),
            }


def _write_files(folder: Path, posts: Iterable[Json], events: Iterable[tuple[str, str, str, str, int]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "posts.jsonl").open("wb") as lines:
        lines.writelines(orjson.dumps(post) + b"\n" for post in posts)
    with (folder / "events.csv").open("w") as rows:
        rows.write("user,kind,item,tags,at\n")
        rows.writelines(f"{user},{kind},{item},{tag},{at}\n" for user, kind, item, tag, at in events)


def _spell(number: int) -> str:
    """A word of two syllables or more, and another for each number."""
    number, word = number + len(_SYLLABLES), ""
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    return word


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("posts", type=int)
    parser.add_argument("events", type=int)
    parser.add_argument("--words", type=int, default=WORDS, help="in the average post")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--growth", action="store_true", help="write the tenth more that the site gains next")
    options = parser.parse_args()
    site = Site(options.posts, options.seed)
    (site.write_growth if options.growth else site.write)(options.folder, options.events, options.words)


if __name__ == "__main__":
    main()
