"""Players who post through a proxy."""
