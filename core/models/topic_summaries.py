"""The topics, as a person is shown them."""

import numpy as np

from core.models.all import Models
from core.queries import Topic

_SHOWN = 10  # of a topic's words, tags and users


def summarise_topics(models: Models, n: int, offset: int) -> list[Topic]:
    """The largest first, with only what some visible item has."""
    site, model, found = models.site, models.topics, []
    shares = model.shares()
    for topic in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)][offset : offset + n].tolist():
        words, tags, users = (
            model.top(kind, topic, 3 * _SHOWN).astype(np.int64) for kind in ("words", "tags", "users")
        )
        words = words[site.words.postings.sizes(words) > 0][:_SHOWN]
        tags = tags[site.tags.offered[tags]][:_SHOWN]
        users = users[site.counts.history.sizes(users) > 0][:_SHOWN]
        written = [site.spell_word(word) for word in words.tolist()]
        names = site.users.ids.strings.get_all(users)
        found.append(Topic(topic, shares.item(topic), written, site.tags.spell(tags), names))
    return found
