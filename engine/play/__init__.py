"""The turn loop and the use cases that front ends call."""
