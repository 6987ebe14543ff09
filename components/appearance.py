class Fill:
    pass


class Lines:
    pass


class Outline:
    pass


class Text:
    pass
