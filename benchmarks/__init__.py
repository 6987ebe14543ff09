"""carom beside its peers. Run `python -m benchmarks [filter]` from the repository's root."""
