"""Turning sections and history into a request that fits and caches."""
