"""Where work runs: here, in this machine's other processes, or on a Dask cluster.

Its modules are imported apart, so that reading a config stays quick.
"""
