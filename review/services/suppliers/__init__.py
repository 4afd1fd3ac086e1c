"""Our own companies, and the register of those who bill us."""
