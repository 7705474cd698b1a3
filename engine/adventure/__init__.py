"""The game master: chapters, pace, style and intensity."""
