"""A chat's saves as lines that part: which line each is on, and drawing them."""
