"""What kernels are written with. In Python each of these is only a declaration."""
