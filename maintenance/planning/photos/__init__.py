"""Photos of defects and checklist lines."""
