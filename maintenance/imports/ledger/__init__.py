"""The import of repair records."""
