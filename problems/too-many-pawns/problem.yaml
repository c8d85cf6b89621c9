judge: 1
name: Too Many Pawns
source: Brilliant
time_limit: 2s
memory_limit: 256MiB
validator: validator.py
reference: zigzags.py

groups:
  sample: {}
  tiny:
    points: 20
    validator_args: [--max-area, 16]
    generate:
      - boards.py --max-side 4 --seed {1..4}
  classic:
    points: 30
    validator_args: [--max-side, 8]
    generate:
      - boards.py --min-side 5 --max-side 8 --seed {1..4}
  large:
    points: 50
    requires: [classic]
    generate:
      - boards.py --min-side 24 --max-side 30 --seed {1..3}

stress:
  - boards.py --max-side 6 --seed {seed}

solutions:
  zigzags.py: AC
  Zigzags.java: AC
  bit_strings.py: {groups: {large: TLE}, score: 50}
  last_row.cpp: {groups: {large: [MLE, TLE]}, score: 50}
  squared.py: WA
