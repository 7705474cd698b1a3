"""What an input calls to mind of a canon, and how the lead is told."""
