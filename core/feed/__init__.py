"""Items for a user. Each signal is a file in `signals/`."""
