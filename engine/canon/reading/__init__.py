"""Reading a source with no model: pure functions from text to `engine.canon.work`."""
