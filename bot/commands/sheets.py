"""Players' sheets."""
