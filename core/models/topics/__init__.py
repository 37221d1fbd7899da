"""TSM/Forc: a topic model in which an item's words, tags and users share one mixture of topics."""
