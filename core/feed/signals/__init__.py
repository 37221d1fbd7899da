"""The signals of the recommendation pipeline. To add one, write its file and name it here."""

from core.feed.signals.activity import Activity
from core.feed.signals.dismissals import Dismissals
from core.feed.signals.factors import FactorScores
from core.feed.signals.searches import Searches
from core.feed.signals.tag_similarity import TagSimilarity
from core.feed.signals.text_similarity import TextSimilarity
from core.feed.signals.topics import TopicInterest
from core.feed.signals.transitions import ItemTransitions
from core.feed.signals.user_knn import UserKnn

SIGNALS = (
    ItemTransitions,
    UserKnn,
    FactorScores,
    TagSimilarity,
    TextSimilarity,
    TopicInterest,
    Searches,
    Dismissals,
    Activity,
)
