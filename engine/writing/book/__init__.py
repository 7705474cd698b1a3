"""A branch as a book: its manuscript, and that as Markdown or EPUB."""
