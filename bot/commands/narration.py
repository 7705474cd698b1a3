"""A host's own words in the story."""
