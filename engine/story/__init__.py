"""The tree: chats, nodes, inputs, branches and saves."""
