"""Characters that run and jump."""
