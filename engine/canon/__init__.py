"""Canon: source texts that characters remember, with line numbers."""
