from judge import kit


def check(test: kit.Reader, output: kit.Reader, answer: kit.Reader) -> None:
    if test.token() == "send":
        number = test.int()
        cards = output.ints(output.int(1, 10, "k"), 0, 99, "card {}")
        kit.Random(number).shuffle(cards)
        kit.next_pass(f"receive {len(cards)}\n{' '.join(map(str, cards))}", keep=str(number))
    received = output.int(name="x")
    if str(received) != kit.kept():
        kit.reject(f"{kit.kept()} was sent, but {received} was received")


kit.check(check)
