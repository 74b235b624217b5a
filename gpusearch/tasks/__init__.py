"""What people ask for, a file each. `jobs.task` says what a task must provide."""
