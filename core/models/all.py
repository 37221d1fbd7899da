"""Everything that signals read."""

from collections.abc import Callable, Collection

import numpy as np

from core.arrays.scores import NO_IDS, top_positive
from core.arrays.state import State
from core.jit import Array
from core.models.classifier import TagClassifier
from core.models.documents import documents
from core.models.factors import ItemFactors
from core.models.topics import training
from core.models.topics.cluster import Cluster
from core.models.topics.documents import Documents
from core.models.topics.model import UNTRAINED_TOPICS, TopicModel
from core.models.vectors import TagVectors, WordVectors
from core.queries import Task
from core.site.site import Site

_POPULAR = 50_000


class Models(State):
    """The site and the topic model learn from every write. The others are fitted at a retrain."""

    def __init__(self, topics: int = UNTRAINED_TOPICS) -> None:
        self.site = Site()
        self.topics = TopicModel(topics)
        self.classifier = TagClassifier()
        self.word_vectors = WordVectors()  # pretrained: the trainer sets them before it fits the rest
        self.tag_vectors = TagVectors()
        self.factors = ItemFactors()
        self.popular: Array = NO_IDS  # items, by the interest that they had drawn at the last fit
        self._spill: Callable[[Array], Array] = np.asarray

    def spill_with(self, move: Callable[[Array], Array]) -> None:
        """Say how a trainer moves an array out of memory. `move` gives an equal array, such as a mapped file."""
        self._spill = move

    def spill(self) -> None:
        """Make room for work that reads little of these arrays."""
        self.move_arrays(self._spill)

    def update(self, most: int, seed: int) -> None:
        """Pass some of the items that changed through the particle filter, the last to change first."""
        touched = self.site.touched
        if items := [touched.popitem()[0] for _ in range(min(most, len(touched)))]:
            self.topics.update(documents(self.site, np.array(items)), seed)

    def fit(self, cluster: Cluster, tasks: Collection[Task]) -> None:
        """Fit the models that those tasks read, other than the topics, to what the site shows now."""
        if "tags" in tasks:
            self.classifier = TagClassifier.fit(self.site, map_=cluster.map)
            self.tag_vectors = TagVectors.fit(self.site, self.word_vectors)
        if "items" in tasks:
            self.factors = ItemFactors.fit(self.site)
            self.popular = top_positive(self.site.counts.interest, _POPULAR)

    def fit_topics(
        self, topics: int | None, cluster: Cluster, effort: float, progress: Callable[[float], None]
    ) -> None:
        self.topics = TopicModel()  # two need not be held at once
        self.site.touched.clear()
        visible = self.visible_documents()
        self.spill()
        self.topics = training.train(visible, topics=topics, cluster=cluster, effort=effort, progress=progress)
        self.spill()

    def visible_documents(self) -> Documents:
        return documents(self.site, self.site.catalogue[0]["id"])
