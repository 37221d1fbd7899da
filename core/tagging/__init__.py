"""Tags for a draft. Each signal is a file in `signals/`."""
