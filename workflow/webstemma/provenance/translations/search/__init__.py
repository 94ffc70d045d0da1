"""The steps of the job that finds a source in another language for unclaimed text."""
