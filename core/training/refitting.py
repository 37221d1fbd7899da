"""Fitting the models to whatever the site shows at the moment."""

from collections.abc import Callable, Collection

from core.arrays.scores import top_positive
from core.models.all import Models
from core.models.classifier import TagClassifier
from core.models.documents import documents
from core.models.factors import ItemFactors
from core.models.topics import training
from core.models.topics.cluster import Cluster
from core.models.topics.documents import Documents
from core.queries import Task

_POPULAR = 500


def visible_documents(models: Models) -> Documents:
    return documents(models.site, models.site.catalogue[0]["id"])


def refit_topics(
    models: Models, topics: int | None, cluster: Cluster, effort: float, progress: Callable[[float], None]
) -> None:
    models.topics = training.train(
        visible_documents(models), topics=topics, cluster=cluster, effort=effort, progress=progress
    )
    models.site.touched.clear()


def refit(models: Models, cluster: Cluster, tasks: Collection[Task]) -> None:
    """The other models that those tasks need."""
    site = models.site
    if "tags" in tasks:
        models.classifier = TagClassifier.fit(site, cluster.map)
    if "items" in tasks:
        models.factors = ItemFactors.fit(site)
        models.popular = top_positive(site.counts.interest, _POPULAR)
