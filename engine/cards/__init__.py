"""Character cards and each server's library of them."""
