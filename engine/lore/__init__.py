"""Lorebooks, and which entries a turn needs."""
