"""Up to --cases boards of random sizes."""

from judge import kit

random = kit.Random()
cases = random.int(1, kit.option("--cases", 10))
print(cases)
for _ in range(cases):
    print(*random.ints(2, 1, kit.option("--max-side", 100)))
