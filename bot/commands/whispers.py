"""Telling one character something."""
