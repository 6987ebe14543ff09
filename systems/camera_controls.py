class CameraControls:
    pass
