"""The built-in components: data, one concept a file."""
