"""What may be spent on models, by whom and how fast."""
