"""What contacts and joints both act on: bodies, their integration, the stages and the tuning."""
