"""What is asked of a device or a build: verify, profile, stream, budgets and doctor."""
