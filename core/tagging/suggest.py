"""Suggesting tags."""

from collections.abc import Iterable

import numpy as np

from core.arrays.scores import top
from core.jit import Array
from core.queries import Suggestion, TagMethod, TagQuery
from core.ranking.pipeline import Pipeline
from core.ranking.signal import Columns
from core.tagging.context import Draft
from core.tagging.signals.phrases import span_of
from core.text.tags import fold
from core.text.tokens import HASH_SHIFT

_UNFORESEEN = 0.002  # the chance that what is being typed is none of the candidates


class Completion(Draft):
    """A draft whose author has typed the start of a tag."""

    prefix = ""

    def select(self, retrieved: Iterable[Array], n: int) -> Array:
        return self.with_completions(np.concatenate(list(retrieved)), self.prefix)

    def rescore(self, candidates: Array, scores: Array, n: int, feature: Columns) -> Array:
        """The chance of each candidate, given that some tag which starts that way is wanted."""
        fits = np.isin(candidates, self.site.tags.starting_with(self.prefix))
        new = candidates < 0
        fits[new] = [fold(name).startswith(fold(self.prefix)) for name in names(self, candidates[new])]
        any_fits = 1 - np.prod(1 - scores[fits].astype(float)) * (1 - _UNFORESEEN)
        return np.where(fits, scores / np.float32(any_fits), np.float32(-1))


def suggest(pipeline: Pipeline[Draft], draft: Draft, query: TagQuery) -> list[Suggestion]:
    if query.method != "blend":
        tags, scores = by_topics(draft, query.method, query.n, query.prefix)
        ranked = zip(draft.site.tags.spell(tags), scores.tolist(), strict=True)
        reasons = ("likely in its topics",) * query.explain
        return [Suggestion(name, score, False, reasons) for name, score in ranked if score >= query.min_score]
    chosen = {fold(tag) for tag in query.tags}
    ids, chances, why = pipeline.rank(draft, query.n + len(chosen), query.min_score, query.explain)
    found = map(Suggestion, names(draft, ids), chances, [id_ < 0 for id_ in ids.tolist()], why)
    return [one for one in found if not (one.new and fold(one.tag) in chosen)][: query.n]


def names(draft: Draft, candidates: Array) -> list[str]:
    """Tags as the site spells them, and new phrases as the draft does."""
    spelt = zip(candidates.tolist(), draft.site.tags.spell(candidates), strict=True)
    return [name if candidate > 0 else _as_tag(draft, candidate) for candidate, name in spelt]


def _as_tag(draft: Draft, candidate: int) -> str:
    """A phrase in the site's style. While most posts await tags, a word is spelt the same way for each of them."""
    site, (start, stop) = draft.site, span_of(candidate)
    if stop == start + 1 and site.words.texts > 2 * site.counts.labelled:
        word = site.words.index.get(draft.text.tokens.item(start) >> HASH_SHIFT)
        if len(site.words.postings[word]) > 1:
            return site.spell_word(word)
    phrase = draft.text.quote(start, stop)
    return phrase.replace(" ", "-") if " " in phrase and draft.hyphenates else phrase


def by_topics(draft: Draft, method: TagMethod, n: int, prefix: str = "") -> tuple[Array, Array]:
    """The best tags by one of the paper's methods, and their scores."""
    tags = draft.site.tags
    known = draft.models.topics.tag_scores(draft.mixture, method, draft.user)[: tags.size]
    scores = np.zeros(tags.size, np.float32)
    scores[: len(known)] = known
    pool = draft.keep(tags.starting_with(prefix) if prefix.strip() else np.flatnonzero(tags.offered))
    best = pool[top(scores[pool], n)]
    return best, scores[best]
