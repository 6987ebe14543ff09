class RenderSystem:
    pass
