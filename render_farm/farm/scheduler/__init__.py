"""Runs the chunks of `render`, `encode` and `batch`. The *submitter* is the process that was asked for them.

The `scheduler` takes `tasks` from the `backlog` and feeds them to a pool of `workers`: `local` threads, `processes` or
a Dask `cluster`. The last two pass `vetting`, are sent `frozen` jobs, and run the functions of `remote`.
"""

DEFAULT_TIMEOUT_S = 600.0
