"""The bundled games. Each has `build() -> World`, which opens no window."""
