"""Everything that signals read."""

import numpy as np

from core.arrays.state import State
from core.jit import Array
from core.models.classifier import TagClassifier
from core.models.documents import documents
from core.models.factors import ItemFactors
from core.models.topics.model import TopicModel
from core.site.site import Site


class Models(State):
    """The site and the topic model learn from every write. The others are fitted at a retrain."""

    def __init__(self) -> None:
        self.site = Site()
        self.topics = TopicModel()
        self.classifier = TagClassifier()
        self.factors = ItemFactors()
        self.popular: Array = np.zeros(0, np.int64)  # the items that have drawn the most interest

    def update(self, most: int, seed: int) -> None:
        """Pass some of the items that changed through the particle filter, the last to change first."""
        touched = self.site.touched
        if items := [touched.popitem()[0] for _ in range(min(most, len(touched)))]:
            self.topics.update(documents(self.site, np.array(items)), seed)
