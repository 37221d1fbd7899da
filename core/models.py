"""Everything that signals read."""

import numpy as np

from core.arrays.state import State
from core.feed.factors import Factors
from core.jit import Array
from core.site.documents import documents
from core.site.site import Site
from core.tagging.classifier import Classifier
from core.topics.model import Topics


class Models(State):
    """The site and the topic model learn from every write. The others are fitted at a retrain."""

    def __init__(self) -> None:
        self.site = Site()
        self.topics = Topics()
        self.classifier = Classifier()
        self.factors = Factors()
        self.popular: Array = np.zeros(0, np.int64)  # the items that have drawn the most interest

    def update(self, most: int, seed: int) -> None:
        """Pass some of the items that changed through the particle filter, the last to change first."""
        touched = self.site.touched
        if items := [touched.popitem()[0] for _ in range(min(most, len(touched)))]:
            self.topics.update(documents(self.site, np.array(items)), seed)
