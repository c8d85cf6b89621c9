"""Counts on the cards staying in order."""

task, number = input().split()
if task == "send":
    print(len(number))
    print(*number)
else:
    print(int(input().replace(" ", "")))
