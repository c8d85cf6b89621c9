"""One wall of a random size."""

from judge import kit

random = kit.Random()
width = random.int(kit.option("--min-width", 1), kit.option("--max-width", 36))
height = random.int(1, kit.option("--max-height", 50))
print(width, height)
