class Projectile:
    pass
