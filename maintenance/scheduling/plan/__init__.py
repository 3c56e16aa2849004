"""The shop plan: which locomotive comes in on which day.

`problem` has the values that go in and come out, and `solver.solve` is the way in. Only
`problem` is free of numpy and scipy.
"""
