"""Many renders from one job file: variants, preflight, workers here or on Dask, and the report."""
