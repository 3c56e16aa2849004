"""The fleet roster, each locomotive's states, and its moves between depots."""
