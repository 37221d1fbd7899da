"""Compact versions of the methods that the two papers compare theirs with."""
