"""What one worker process keeps: an engine that follows the log, a cache and its metrics."""
