"""The topics, as a person is shown them."""

from itertools import islice

import numpy as np

from core.jit import Array
from core.models.all import Models
from core.models.topics.model import TopicModel
from core.models.topics.tokens import KINDS
from core.queries import Topic
from core.text.stopwords import FILLERS

_SHOWN = 10  # of a topic's words, tags and users
_CONSIDERED = 60  # of its commonest words or tags
_FILLERS = frozenset[str]().union(*FILLERS.values())


def summarise_topics(models: Models, n: int, offset: int) -> list[Topic]:
    """The largest first, with only what some visible item has."""
    site, model, found = models.site, models.topics, []
    shares = model.shares()
    for topic in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)][offset : offset + n].tolist():
        words = _distinctive(model, "words", topic, _CONSIDERED)
        words = words[site.words.postings.sizes(words) > 0][: 2 * _SHOWN]
        written = list(islice(filter(_is_telling, map(site.spell_word, words.tolist())), _SHOWN))
        tags = _distinctive(model, "tags", topic, _CONSIDERED)
        tags = tags[site.tags.offered[tags]][:_SHOWN]
        users = model.top("users", topic, 3 * _SHOWN).astype(np.int64)
        users = users[site.counts.history.sizes(users) > 0][:_SHOWN]
        names = site.users.ids.strings.get_all(users)
        found.append(Topic(topic, shares.item(topic), written, site.tags.spell(tags), names))
    return found


def _distinctive(model: TopicModel, kind: str, topic: int, n: int) -> Array:
    """A topic's `n` commonest words or tags, in order of P(v|k) · P(k|v): frequent in it, and rare outside it."""
    ids = model.top(kind, topic, n).astype(np.int64)
    counts = model.counts.of(KINDS.index(kind))[ids].astype(float)
    return ids[np.argsort(-(counts[:, topic] ** 2) / counts.sum(axis=1), kind="stable")]


def _is_telling(word: str) -> bool:
    """Numbers, single letters and filler name nothing."""
    return len(word) > 1 and word.lstrip(".")[0].isalpha() and word.lower() not in _FILLERS
