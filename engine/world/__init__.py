"""World state, and the scribe that keeps it."""
