"""A test has n, and then the hidden number."""

from judge import kit

GUESSES = 30


def interact(test: kit.Reader, solution: kit.Reader) -> None:
    largest, hidden = test.int(), test.int()
    kit.send(largest)
    for number in range(1, GUESSES + 1):
        guess = solution.int(1, largest, f"guess {number}")
        if guess == hidden:
            kit.send("correct")
            return
        kit.send("higher" if hidden > guess else "lower")
    kit.reject(f"{GUESSES} guesses did not find {hidden}")


kit.interact(interact)
