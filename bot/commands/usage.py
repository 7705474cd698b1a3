"""`/admin usage`: tokens and their cost."""
