"""Suggesting tags."""

import numpy as np

from core.arrays.scores import distinct, id_table, position, top
from core.arrays.state import State
from core.jit import Array, kernel
from core.queries import Suggestion, TagMethod, TagQuery
from core.ranking.ranker import Ranker, probability
from core.ranking.signal import Evidence
from core.tagging.draft import Draft
from core.tagging.signals import PANEL
from core.tagging.signals.phrases import quote
from core.text.tags import fold

_COMPLETIONS = 200
_UNFORESEEN = 0.002  # the chance that what is being typed is none of the candidates


class Tagger(State):
    """One ranker for texts, and one for items that have none, such as bookmarks and films."""

    def __init__(self) -> None:
        self.texts = Ranker(PANEL.features, intercept=-8.0)
        self.bookmarks = Ranker(PANEL.features, intercept=-7.0)

    def suggest(self, draft: Draft, query: TagQuery) -> list[Suggestion]:
        if query.method != "blend":
            tags, scores = by_topics(draft, query.method, query.n, query.prefix)
            ranked = zip(draft.site.tags.spell(tags), scores.tolist(), strict=True)
            reasons = ("likely in its topics",) * query.explain
            return [Suggestion(name, score, False, reasons) for name, score in ranked if score >= query.min_score]
        evidence = gather(draft, query.prefix, query.n)
        candidates = evidence.candidates
        scores = probability((self.texts if draft.has_text else self.bookmarks).logits(evidence.features))
        if query.prefix.strip():
            scores = _given_prefix(draft, query.prefix, candidates, scores)
        chosen = {fold(tag) for tag in query.tags}
        best = top(scores, query.n + len(chosen))
        suggestions = []
        for place, name in zip(best.tolist(), names(draft, candidates[best]), strict=True):
            score, new = scores.item(place), candidates.item(place) < 0
            if score > 0 and score >= query.min_score and not (new and fold(name) in chosen):
                suggestions.append(
                    Suggestion(name, score, new, PANEL.reasons(evidence, place) if query.explain else ())
                )
        return suggestions[: query.n]


def names(draft: Draft, candidates: Array) -> list[str]:
    """Tags as the site spells them, and new phrases as the draft does."""
    spelt = zip(candidates.tolist(), draft.site.tags.spell(candidates), strict=True)
    return [name if candidate > 0 else quote(draft.text, candidate) for candidate, name in spelt]


def gather(draft: Draft, prefix: str = "", n: int = 0) -> Evidence:
    """The candidates that may be suggested, at least `n` if the site has that many, and their features."""
    tags = draft.site.tags
    signals, candidate_ids = PANEL.gather(draft)
    candidates = _allowed(candidate_ids, tags.offered, draft.chosen)
    if prefix.strip() or len(candidates) < n:
        more = tags.starting_with(prefix)[: _COMPLETIONS + len(draft.chosen)]
        candidates = _allowed(distinct(np.concatenate((candidate_ids, more))), tags.offered, draft.chosen)
    return PANEL.measure(signals, candidates)


def _given_prefix(draft: Draft, prefix: str, candidates: Array, scores: Array) -> Array:
    """The chance of each candidate, given that some tag which starts that way is wanted."""
    fits = np.isin(candidates, draft.site.tags.starting_with(prefix))
    new = candidates < 0
    fits[new] = [fold(name).startswith(fold(prefix)) for name in names(draft, candidates[new])]
    scores = scores * fits
    return scores / np.float32(1 - np.prod(1 - scores.astype(float)) * (1 - _UNFORESEEN))


def by_topics(draft: Draft, method: TagMethod, n: int, prefix: str = "") -> tuple[Array, Array]:
    """The best tags by one of the paper's methods, and their scores."""
    tags = draft.site.tags
    known = draft.models.topics.tag_scores(draft.mixture, method, draft.user)[: tags.size]
    scores = np.zeros(tags.size, np.float32)
    scores[: len(known)] = known
    pool = tags.starting_with(prefix) if prefix.strip() else np.flatnonzero(tags.offered)
    pool = _allowed(pool, tags.offered, draft.chosen)
    best = pool[top(scores[pool], n)]
    return best, scores[best]


@kernel
def _allowed(candidates: Array, offered: Array, chosen: Array) -> Array:
    table = id_table(chosen)
    return np.array([tag for tag in candidates if tag < 0 or (offered[tag] and position(table, tag) < 0)])
