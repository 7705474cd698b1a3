"""Every command and button, defined once for both front ends."""
