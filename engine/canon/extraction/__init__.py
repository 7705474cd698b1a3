"""What the side model adds to a stored canon: events, memories, relations and names."""
