"""What the readers share: files, checked values, and the description that each gives."""
