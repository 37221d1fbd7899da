"""When two spellings are the same tag."""

from unicodedata import normalize

_LONGEST = 1024  # characters that tell tags apart. NFKC can turn one into 18.


def tidy(tag: str) -> str:
    """The spelling as it is shown: its white space collapsed. A blank tag gives the empty string."""
    return " ".join(tag.split())


def fold(tag: str) -> str:
    """What all the spellings of one tag share."""
    return tidy(normalize("NFKC", normalize("NFKC", tag)[:_LONGEST].casefold()))
