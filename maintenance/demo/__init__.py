"""Every simulation: the demo depot, and the example table of oil samples."""
