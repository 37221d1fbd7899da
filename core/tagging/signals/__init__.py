"""The signals of the tag blend. To add one, write its file and name it here."""

from core.ranking.signal import Panel
from core.tagging.signals.companions import Companions
from core.tagging.signals.crowd import Crowd
from core.tagging.signals.habits import Habits
from core.tagging.signals.mentions import Mentions
from core.tagging.signals.neighbours import Neighbours
from core.tagging.signals.phrases import Phrases
from core.tagging.signals.popularity import Popularity
from core.tagging.signals.topics import Topics
from core.tagging.signals.wording import Wording

PANEL = Panel(Wording, Neighbours, Mentions, Phrases, Habits, Crowd, Companions, Popularity, Topics)
