"""Background work: jobs, the worker that runs them, and leases."""
