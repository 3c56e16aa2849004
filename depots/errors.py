class Refusal(Exception):
    """A request that cannot be carried out. Pages, commands and the API show its message as is."""
