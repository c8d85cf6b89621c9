"""Usage: repeat.py CASES ROWS COLUMNS"""

import sys

cases, rows, columns = map(int, sys.argv[1:])
sys.stdout.write(f"{cases}\n" + f"{rows} {columns}\n" * cases)
