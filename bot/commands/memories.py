"""`/chat memory`: search, pin, edit and forget."""
