class run:  # noqa
    pass
