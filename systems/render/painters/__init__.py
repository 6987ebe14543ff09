"""The parts of RenderSystem: one painter for each kind of thing that it draws."""
