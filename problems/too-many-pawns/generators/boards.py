"""One board of a random size, with a random number of white pawns."""

from judge import kit

random = kit.Random()
rows, columns = random.ints(2, kit.option("--min-side", 1), kit.option("--max-side", 30))
print(rows, columns, random.int(0, rows * columns))
