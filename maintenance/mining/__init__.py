"""Trees, paths, rough sets and forecasts on plain arrays."""
