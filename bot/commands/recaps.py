"""`/play recap`: what a player missed."""
