"""The picture of one person's circle: what it shows, where each thing goes, and drawing it."""
