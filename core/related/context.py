"""What related items are wanted for."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from core.arrays.scores import NO_IDS, SparseScores, top
from core.arrays.timelines import place
from core.jit import Array
from core.models.all import Models
from core.queries import ItemFilter
from core.ranking.diversity import diversified
from core.ranking.filter import Filter
from core.ranking.signal import Columns, Context
from core.site.copies import are_copies
from core.site.items import title_tokens
from core.site.names import NONE
from core.site.similarity import (
    profile_of_tags,
    search_words,
    tag_profile,
    text_cosines,
    text_profile,
)
from core.site.site import Site
from core.text.words import Text

_POSTINGS, _SHORTLIST = 10_000, 60
_OTHER_LANGUAGE = 1e-4  # the factor on the score of an item that was detected to be in one


class Content(NamedTuple):
    """What a stored item or a draft says."""

    words: SparseScores  # a TF-IDF profile
    title: Array  # tokens
    tags: SparseScores
    links: Array  # keys

    @classmethod
    def of_item(cls, site: Site, item: int) -> Self:
        one = np.array([item])
        links = site.lookups.links.keys[item]
        return cls(text_profile(site, one), site.items.title_tokens[item], tag_profile(site, one), links)

    @classmethod
    def of_text(cls, site: Site, text: Text, tags: Array, links: Array) -> Self:
        vector = site.words.read(text)
        return cls(
            (vector.words, vector.weights.reshape(-1, 1)), title_tokens(text), profile_of_tags(site, tags), links
        )


class HeldOut(NamedTuple):
    """What a backtest keeps from the features."""

    links: bool = False  # those to the item
    later: bool = False  # all that came after the item was published
    user: int = NONE  # this user's interactions


class ItemContext(Context):
    """A stored item, or a draft, whose `item` is NONE; the items that its reader has viewed; and a filter.

    A stored item's list holds no copy or translation of it, and only its own language unless the filter names any.
    Where a language was only detected, items in another come last.
    """

    def __init__(
        self,
        models: Models,
        item: int,
        content: Content,
        conditions: ItemFilter = ItemFilter(),
        viewed: Array = NO_IDS,
        held_out: HeldOut = HeldOut(),
    ) -> None:
        self.models, self.site, self.item, self.content, self.held_out = models, models.site, item, content, held_out
        items, catalogue = self.site.items, self.site.catalogue[0]
        self.viewed = viewed[viewed != item]
        self.at = np.inf if item == NONE else items.born.item(item)
        self.place = place(catalogue, self.at, item)  # how many items are older
        self.others = items.visible.copy()  # the mask of the items that may be evidence
        self.others[catalogue["id"][self.place :] if held_out.later else item] = False
        self.filter = Filter(self.site, conditions)
        self.filter.allowed &= self.others
        self.filter.exclude(viewed)
        self.language = NONE if conditions.languages else items.text_language.item(item)
        if not conditions.languages and items.language.item(item) != NONE:
            self.filter.keep_languages([items.declared_language(item).partition("-")[0]])

    def select(self, retrieved: Iterable[Array], n: int) -> Array:
        items, candidates, wanted = self.site.items, self.filter.select(retrieved, n), n
        while self.item != NONE and (copies := are_copies(self.item, candidates, items.sketches, items.works)).any():
            self.filter.exclude(candidates[copies])
            wanted = n if len(candidates) - copies.sum() >= n else 2 * max(wanted, len(candidates))
            candidates = self.filter.fill(candidates[~copies], wanted)
        return candidates

    def rescore(self, candidates: Array, scores: Array, n: int, feature: Columns) -> Array:
        site = self.site
        if self.language != NONE and len(site.items.languages) > 2:  # NONE and one language
            theirs = site.items.text_language[candidates]
            scores = np.where((theirs == self.language) | (theirs == NONE), scores, scores * _OTHER_LANGUAGE)
        return diversified(site, candidates, scores, n, feature("cosine"), feature("tag_cosine"))

    @cached_property
    def nearest(self) -> tuple[Array, Array]:
        """The items that are most alike in their words, whatever the filter, and their cosines: the highest first."""
        items = self.search_words(self.others)
        cosines = text_cosines(self.site, self.content.words, items).ravel()
        order = top(cosines, len(items))
        return items[order], cosines[order]

    def search_words(self, allowed: Array) -> Array:
        return search_words(self.site, self.content.words, allowed, _SHORTLIST, _POSTINGS)
