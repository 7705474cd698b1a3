"""The tools that the lead may call while it writes a reply."""
