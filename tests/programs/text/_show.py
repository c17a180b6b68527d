def show(*actions):
    for action in actions:
        try:
            print(ascii(action()))
        except Exception as error:
            print(type(error).__name__, ascii(str(error)))
