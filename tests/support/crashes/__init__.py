"""Play against the real process while things go wrong, and an audit of what is left."""
