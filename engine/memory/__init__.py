"""What the lead remembers of a long chat: summaries, recall, pins and forgetting."""
