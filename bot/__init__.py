"""Front ends. They translate, and hold no rules."""
