"""One share of all 10,000 sizes, dealt out in turn so that the shares are about as large."""

from judge import kit

sizes = [(rows, columns) for rows in range(1, 101) for columns in range(1, 101)]
share = sizes[kit.option("--part", 1) - 1 :: kit.option("--parts", 13)]
print(len(share))
for size in share:
    print(*size)
