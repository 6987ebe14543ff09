"""Pictures, fonts and sounds as files. Nothing here needs OpenGL or a device."""
