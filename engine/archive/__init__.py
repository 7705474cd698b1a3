"""A chat's world as a folder of text files: written out, checked, and read back."""
