"""A full board of up to 8 by 8, or any of up to 12 squares. Neither can have too many answers."""

from judge import kit

random = kit.Random()
if kit.option("--full", False):
    rows, columns = random.ints(2, 4, 8)
    pawns = rows * columns
else:
    area = kit.option("--max-area", 12)
    rows = random.int(1, 4)
    columns = random.int(1, area // rows)
    pawns = random.int(rows * columns // 2, rows * columns)
white = random.int(0, pawns)
print(rows, columns, white, pawns - white)
