judge: 1
name: Pawn Arrangements
source: Brilliant
time_limit: 3s
memory_limit: 256MiB
checker: unordered-lines
validator: validator.py
visualizer: visualizer.py
reference: backtrack.py

groups:
  sample: {}
  small:
    generate:
      - boards.py --max-area 12 --seed {1..6}
      - given.py 4 4 2 3
      - given.py 2 8 7 8
  full:
    generate:
      - boards.py --full --seed {1..4}
      - given.py 8 8 32 32

stress:
  - boards.py --max-area 9 --seed {seed}

solutions:
  backtrack.py: AC
  bottom_up.cpp: AC
  wrap_around.py: WA
