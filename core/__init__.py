"""The engine: changes in, rankings out. It does no I/O."""
