"""The shop plan in a depot: its capacity, the stored plan, and their pages."""
