"""One search for everything that a character can look up."""
