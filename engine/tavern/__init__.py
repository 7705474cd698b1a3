"""What SillyTavern users bring: presets, regex scripts and chats, and the requests they make."""
