"""Do work on every core, and only once. Knows nothing of sound or of learning."""
