"""What people look at: boards, plots, progress and the report."""
