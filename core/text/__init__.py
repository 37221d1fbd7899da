"""Markup to words, in any script, and the identity of tags."""
