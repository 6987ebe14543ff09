"""Entities and their components: storage, batches, events and the link to esper."""
