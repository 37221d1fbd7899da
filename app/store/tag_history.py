"""How a post came by its tags, where merges had a say in it.

An author's `untag` takes off whichever of the post's tags mean the same at that moment. To undo a merge, those
edits must be made again without it.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import orjson

from core.vocabulary import Vocabulary


class Edit(NamedTuple):
    """The author's `untag`s; or an import, which does not put back what those took off."""

    merges: int  # how many of the site's merges came before it
    untagged: list[str]
    imported: list[str] | None = None


class TagHistory(NamedTuple):
    first: list[str]
    edits: list[Edit]

    @classmethod
    def from_json(cls, text: str) -> "TagHistory":
        fields = orjson.loads(text)
        return cls(fields["first"], [Edit(**edit) for edit in fields["edits"]])

    def fields(self) -> dict[str, Any]:
        return {"first": self.first, "edits": [edit._asdict() for edit in self.edits]}


class Tagged(NamedTuple):
    """A post's tags. They have no history while no undo could change them."""

    tags: Sequence[str]
    history: TagHistory | None

    def edited(self, edit: Edit, vocabulary: Vocabulary) -> "Tagged":
        if edit.imported is None:
            tags = vocabulary.without(self.tags, edit.untagged)
        else:
            tags = vocabulary.without(edit.imported, vocabulary.without(edit.untagged, self.tags))
        if self.history is None:
            is_settled = not edit.merges or edit.imported == list(self.tags)
            return Tagged(tags, None if is_settled else TagHistory(list(self.tags), [edit]))
        first, edits = self.history
        return Tagged(tags, TagHistory(first, edits if edits[-1] == edit else [*edits, edit]))


def to_json(history: TagHistory | None) -> str | None:
    return orjson.dumps(history.fields()).decode() if history else None


def replay(history: TagHistory, undone: int, after: Callable[[int], Vocabulary]) -> Tagged:
    """The tags had the merge with index `undone` never been made. `after(n)` follows the first n of the others."""
    tagged = Tagged(history.first, None)
    for edit in history.edits:
        merges = edit.merges - (edit.merges > undone)
        tagged = tagged.edited(edit._replace(merges=merges), after(merges))
    return tagged
