"""The signals of the pipeline for related items. To add one, write its file and name it here."""

from core.related.signals.links import Links
from core.related.signals.publication import Publication
from core.related.signals.readers import Readers
from core.related.signals.session import Session
from core.related.signals.tags import SharedTags
from core.related.signals.text import SharedWords
from core.related.signals.titles import Titles

SIGNALS = (SharedWords, Titles, SharedTags, Publication, Links, Readers, Session)
