"""The signals of the tag pipelines. To add one, write its file and name it here."""

from core.tagging.signals.classifier import ClassifierScores
from core.tagging.signals.cooccurrence import TagCooccurrence
from core.tagging.signals.item_tags import ItemTags
from core.tagging.signals.mentions import Mentions
from core.tagging.signals.neighbours import Neighbours
from core.tagging.signals.phrases import Phrases
from core.tagging.signals.popularity import Popularity
from core.tagging.signals.topics import TopicScores
from core.tagging.signals.user_tags import UserTags
from core.tagging.signals.vectors import VectorScores

FOR_TEXTS = (
    ClassifierScores,
    Neighbours,
    Mentions,
    Phrases,
    UserTags,
    ItemTags,
    TagCooccurrence,
    Popularity,
    VectorScores,
)
FOR_BOOKMARKS = (UserTags, ItemTags, TagCooccurrence, Popularity, TopicScores)
