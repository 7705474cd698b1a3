"""How an adventure is written."""
