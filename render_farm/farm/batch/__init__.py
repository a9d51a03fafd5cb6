"""Many renders from one job file. `run` is the way in, and `runner` takes these steps.

1. `job_file` expands the job into variants, with `rows`, `settings` and `names`.
2. `preflight` has local processes check each one (`inspection`), and keeps it with its files in the `spool`.
3. Each variant with work left becomes a `submission` to the scheduler.
4. `report` writes the `results`.
"""
