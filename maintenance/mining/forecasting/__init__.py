"""Expected faults per unit, where a unit is whatever is counted: a path, a team, a locomotive.

`history` counts a log's faults by age, `rates` follows each unit's fault rate through them,
`rivals` turns both into several rival forecasts, `blend` weighs those by how they did
on the log's own past, and `intervals` gives the range. `backtest` replays all of it.
"""
