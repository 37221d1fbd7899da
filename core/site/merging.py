"""How a tag stands, and what a merge would do to a site."""

import numpy as np

from core.changes import Merge
from core.jit import Array
from core.queries import MergePreview, TagState
from core.site.interactions import POST, TAG
from core.site.names import NONE
from core.site.site import Site
from core.text.tags import fold


def look_up(site: Site, spelling: str) -> TagState:
    """A tag that only hidden items have is unknown, unless it is blocked or part of a merge."""
    tags, vocabulary = site.tags, site.tags.vocabulary
    name, meant = fold(spelling), tags.number(spelling)
    count, blocked, merged = tags.uses.item(meant), vocabulary.is_blocked(name), name in vocabulary.merged
    if not (count or blocked or merged or vocabulary.has_members(name)):
        return TagState(spelling, 0, False, False, None)
    own, usual = tags.spell(np.array([tags.folded.number(name), meant]))
    return TagState(own, count, True, blocked, usual if merged else None)


def preview(site: Site, merge: Merge) -> MergePreview:
    tags = site.tags
    outcome, target = tags.vocabulary.outcome(merge), look_up(site, merge.into)
    moved = np.array([tags.folded.number(name) for name in outcome.moved], np.int64)
    touched = _items_with(site, moved[moved != NONE])
    standing = _items_with(site, np.array([tags.folded.number(outcome.target)]))
    spelling = tags.spelling_after(merge) if outcome.target == fold(merge.into) else target.merged_into
    assert spelling is not None
    every = np.union1d(touched, standing)
    respelt = spelling != (target.merged_into or target.tag)
    states = [look_up(site, tag) for tag in merge.tags]
    shown = {fold(state.tag): state.tag for state in (*states, target)}
    flipped = sorted(shown.get(name) or look_up(site, name).tag for name in outcome.flipped)
    return MergePreview(
        posts=len(every if respelt else touched),
        sources=states,
        target=target,
        result=TagState(spelling, len(every), True, outcome.blocked, None),
        hides=flipped if outcome.blocked else [],
        unblocks=[] if outcome.blocked else flipped,
    )


def _items_with(site: Site, names: Array) -> Array:
    """The visible items that have these tags. A tag that is merged is counted as another, so events must tell."""
    tags, events = site.tags, site.interactions.events
    is_merged = tags.into[names] != names
    items = site.counts.taggings.gather(names[~is_merged])[1]["id"]
    if is_merged.any():
        interactions = site.counts.taggings.gather(np.unique(tags.into[names[is_merged]]))[1]["order"]
        found = events.of_interaction.members(interactions)
        found = found[np.isin(events.kind[found], (POST, TAG))]
        counts, spellings = events.spellings.gather(found)
        naming = np.repeat(found, counts)[np.isin(tags.spellings.tag[spellings], names)]
        items = np.concatenate((items, site.interactions.item[events.interaction[naming]]))
    return np.unique(items)
