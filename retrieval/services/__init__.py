"""Every write of the playground, and the indexes that a process keeps."""
