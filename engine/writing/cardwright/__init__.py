"""Writing a card with an admin: the interview, the first draft, and changes to any card."""
