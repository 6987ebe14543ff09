"""Which carom this is. Raise it with any change to the hash, as recordings go by it."""

RELEASE = "0.2.0"
