"""What signals learn from a site. Each model owns its arrays and its config."""
