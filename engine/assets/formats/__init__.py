"""The formats that pictures come in, each read into PIL images."""
