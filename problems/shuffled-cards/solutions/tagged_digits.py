task, number = input().split()
if task == "send":
    print(10)
    print(*(10 * place + int(digit) for place, digit in enumerate(number.zfill(10))))
else:
    print(int("".join(str(card % 10) for card in sorted(map(int, input().split())))))
