"""Plans a render as chunks, runs them, and resumes what is missing."""
