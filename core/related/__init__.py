"""Items for an item or a draft. Each signal is a file in `signals/`."""
