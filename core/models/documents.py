"""The site's items as the topic model takes them."""

import numpy as np

from core.arrays.ragged import Rows, row
from core.arrays.timelines import newest
from core.jit import Array, kernel
from core.models.topics.documents import Documents
from core.site.interactions import LIKE
from core.site.names import NONE
from core.site.site import Site
from core.site.words import topic_tokens

_MOST_INTERACTIONS = 500  # of an item: the newest


def documents(site: Site, items: Array) -> Documents:
    """An item's users are those who wrote, tagged or liked it. One that is not visible is empty."""
    items = items.astype(np.int64)
    word_counts, words = topic_tokens(*site.words.bags.gather(items * site.items.visible[items]))
    rest = _tags_and_users(items, site.counts.audience.rows, site.interactions.kind, site.interactions.taggings.rows)
    return Documents(items, word_counts, words, *rest)


@kernel
def _tags_and_users(
    items: Array, audience: Rows, kinds: Array, taggings: Rows
) -> tuple[Array, Array, Array, Array, Array]:
    tag_counts, user_counts = np.zeros(len(items), np.int64), np.zeros(len(items), np.int64)
    t = u = 0
    for i, item in enumerate(items):
        for posting in newest(row(audience, item), _MOST_INTERACTIONS):
            tag_counts[i] += len(row(taggings, posting.order))
            user_counts[i] += kinds[posting.order] >= LIKE and posting.id != NONE
        t, u = t + tag_counts[i], u + user_counts[i]
    tags, taggers, users = np.empty(t, np.int32), np.empty(t, np.int32), np.empty(u, np.int32)
    t = u = 0
    for item in items:
        for posting in newest(row(audience, item), _MOST_INTERACTIONS):
            for tagging in row(taggings, posting.order):
                tags[t], taggers[t] = tagging.tag, posting.id
                t += 1
            if kinds[posting.order] >= LIKE and posting.id != NONE:
                users[u] = posting.id
                u += 1
    return tag_counts, tags, taggers, user_counts, users
