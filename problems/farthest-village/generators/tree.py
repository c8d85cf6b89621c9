from judge import kit

random = kit.Random()
n = kit.option("--n", 10)
shortest, longest = kit.option("--shortest", 1), kit.option("--longest", kit.constant("max_length"))
roads = random.tree(n, kit.option("--shape", "random"), first=0)
print(n)
print("\n".join(f"{u} {v} {random.int(shortest, longest)}" for u, v in roads))
