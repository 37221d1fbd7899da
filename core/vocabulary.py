"""What a site's merges and blocks come to. The store and the engine both ask here, so they cannot disagree."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from core.changes import Block, Merge, Rule
from core.text.tags import fold


class Outcome(NamedTuple):
    """What a merge would do. The names are folded."""

    target: str  # the tag that the merged ones will mean
    moved: set[str]  # those that now mean another
    blocked: bool  # whether the target will be
    flipped: set[str]  # those that it blocks, or else unblocks


class Vocabulary:
    """The state after some rules, which come oldest first. A *name* is a folded tag."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self.merged: dict[str, str] = {}  # each merged name, and the one that it means
        self.blocked: set[str] = set()  # a name here that is merged counts only if it stands alone again
        self.mentioned: dict[str, int] = {}  # the rules' spellings, numbered in order of first mention
        self.targets: set[str] = set()  # the spellings that were merged into
        self.chosen: dict[str, str] = {}  # by name: the spelling that was set for it
        self._members: dict[str, set[str]] = {}  # `merged`, the other way round
        for rule in rules:
            self.apply(rule)

    def meaning(self, spelling: str) -> str:
        """The name that a spelling stands for."""
        return self.merged.get(name := fold(spelling), name)

    def is_blocked(self, spelling: str) -> bool:
        return self.meaning(spelling) in self.blocked

    def has_members(self, name: str) -> bool:
        return bool(self._members.get(name))

    def without(self, tags: Sequence[str], others: Sequence[str]) -> list[str]:
        """The tags that mean none of the others."""
        gone = set(map(self.meaning, others))
        return [tag for tag in tags if self.meaning(tag) not in gone]

    def outcome(self, merge: Merge) -> Outcome:
        """What was merged into a source goes with it. A merge the other way round is turned over."""
        sources = set(map(fold, merge.tags))
        target = fold(merge.into) if self.meaning(merge.into) in sources else self.meaning(merge.into)
        reached = sources.union(*(self._members.get(source, ()) for source in sources))
        moved = {name for name in reached if self.merged.get(name, name) != target}
        blocked = target in self.blocked if merge.blocked is None else merge.blocked
        flipped = {name for name in moved | {target} if (self.merged.get(name, name) in self.blocked) != blocked}
        return Outcome(target, moved, blocked, flipped)

    def apply(self, rule: Rule) -> set[str]:
        """Returns the names for which anything may have changed."""
        spellings = [rule.into, *rule.tags] if isinstance(rule, Merge) else rule.tags
        for spelling in spellings:
            self.mentioned.setdefault(spelling, len(self.mentioned))
        return set(map(fold, spellings)) | (self._merge(rule) if isinstance(rule, Merge) else self._block(rule))

    def _merge(self, merge: Merge) -> set[str]:
        target, moved, _, _ = self.outcome(merge)
        for name in moved & self.merged.keys():
            self._members[self.merged.pop(name)].remove(name)
        self.merged |= dict.fromkeys(moved - {target}, target)
        self._members.setdefault(target, set()).update(moved - {target})
        self.targets.add(merge.into)
        if merge.respell:
            self.chosen[fold(merge.into)] = merge.into
        if merge.blocked is not None:
            self.blocked -= moved
            self._block(Block([merge.into], merge.blocked))
        return moved | {target}

    def _block(self, block: Block) -> set[str]:
        names = set(map(self.meaning, block.tags))
        (self.blocked.update if block.blocked else self.blocked.difference_update)(names)
        return names


def merge_of(tags: Sequence[str], into: str, blocked: bool | None = None) -> Merge:
    """The merge that an owner means: to merge a tag into a spelling of itself is to choose that spelling."""
    return Merge(list(tags), into, fold(into) in map(fold, tags), blocked)
