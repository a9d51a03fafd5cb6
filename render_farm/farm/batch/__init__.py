"""Many renders from one job file. The *submitter* is the process that was asked for them: it alone writes files.

1. `job_file` expands the job into variants, with `rows`, `settings` and `names`.
2. `preflight` has local processes check each one (`inspection`) and freeze it with the files that it reads (`frozen`).
3. Each variant with work left becomes an `order` of chunks, which wait in the `backlog`.
4. `dispatch` feeds them to `workers`: local `processes`, or a Dask `cluster`. A worker keeps its state in a `desk`.
5. `report` writes what became of each variant (`outcome`).

`run` is the way in, and `runner` takes these steps.
"""
