from judge import kit

random = kit.Random()
cases, most = kit.option("--cases", 200), kit.option("--most", 10_000)
print(cases)
for _ in range(cases):
    print(*random.ints(6, -most, most))
