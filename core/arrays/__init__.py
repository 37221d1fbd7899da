"""Containers made of plain arrays, which grow in place and go into a snapshot as they are."""
