"""Reading a text that is not stored. Unlike a post's tokens, a draft's may depend on what the site holds."""

import numpy as np

from core.site.items import LONGEST_TITLE
from core.site.site import Site
from core.text.detection import Detection, detect
from core.text.languages import LANGUAGES, MAJOR, known, script_of
from core.text.words import Text

_FEW_TEXTS, _FEW_TAGS = 10, 200  # a site with fewer of both says little of its languages, and all can be tried
_SAMPLE = 300  # characters that are read in each language tried


def read_draft(site: Site, title: str, body: str, declared: str | None = None) -> Text:
    """`body` is prose, and `declared` a BCP 47 tag."""
    if not (language := known(declared)):
        detection = detect(title, body)
        language = detection.language if detection.sure else _likeliest(site, detection, f"{title} | {body}"[:_SAMPLE])
    return Text(title[:LONGEST_TITLE], body, language)


def _likeliest(site: Site, detection: Detection, sample: str) -> str:
    """The language in which the sample names most tags. A tie goes to the site's commonest, and then to the guess."""
    plausible, script = {LANGUAGES[number] for number in detection.plausible()}, script_of(detection.language)
    tried = [one for one in site.words.usual_languages() if one in plausible and _alike(script_of(one), script)]
    if site.words.texts < _FEW_TEXTS and site.tags.size < _FEW_TAGS:
        others = [one for one in MAJOR if one in plausible and script_of(one) == script]
        tried = [detection.language, *tried, *others]
    tried = list(dict.fromkeys([*tried, detection.language]))

    def tags_named(language: str) -> int:
        tags = site.tags.into[site.tag_names(language).find(Text(sample, language=language)).tags]
        return len(np.unique(tags[site.tags.offered[tags]]))

    return max(tried, key=tags_named) if len(tried) > 1 else tried[0]


def _alike(one: str, other: str) -> bool:
    """Chinese and Japanese share their Han characters."""
    return one == other or {one, other} == {"CJK", "HIRAGANA"}
