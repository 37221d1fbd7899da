"""Changing the tags in a post's front matter, and not one other byte.

A parser says where the tags are, a few characters are spliced in, and the result is parsed again before it is trusted.
"""

from app.editing.posts import PostFile, changed_tags
from app.editing.splices import UnsafeError

__all__ = ["PostFile", "UnsafeError", "changed_tags"]
