"""Bringing in a file, a zip or a whole SillyTavern data folder, with one report on all of it."""
