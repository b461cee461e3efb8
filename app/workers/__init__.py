"""Worker processes, the pool that schedules tasks on them, and the tasks."""
