"""What is known of a site: its items, users, tags and events, and the counts that follow from them at every write."""
