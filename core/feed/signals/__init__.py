"""The signals of the item blend. To add one, write its file and name it here."""

from core.feed.signals.activity import Activity
from core.feed.signals.markov import Markov
from core.feed.signals.peers import Peers
from core.feed.signals.refusals import Refusals
from core.feed.signals.searches import Searches
from core.feed.signals.sequels import Sequels
from core.feed.signals.tags import Tags
from core.feed.signals.taste import Taste
from core.feed.signals.topics import Topics
from core.feed.signals.wording import Wording
from core.ranking.signal import Panel

PANEL = Panel(Sequels, Peers, Taste, Tags, Wording, Markov, Topics, Searches, Refusals, Activity)
