"""The shared table: who plays and when, votes, dice, and the cast."""
