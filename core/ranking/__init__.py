"""What tags, recommendations and related items share: the pipeline, the filter and the ranker."""
