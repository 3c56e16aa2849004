"""The forward view: expected faults, the watch list, rising paths and their track record."""
