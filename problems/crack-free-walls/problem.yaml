judge: 1
name: Crack-free Walls
source: Project Euler 215
time_limit: 2s
memory_limit: 256MiB
validator: validator.py
reference: rows.py

groups:
  sample: {}
  small:
    points: 20
    validator_args: [--max-width, 20, --max-height, 10]
    generate:
      - sizes.py --min-width 6 --max-width 20 --max-height 10 --seed {1..5}
  classic:
    points: 30
    requires: [small]
    validator_args: [--max-width, 32, --max-height, 10]
    generate:
      - sizes.py --min-width 21 --max-width 31 --max-height 10 --seed {1..4}
  large:
    points: 50
    requires: [classic]
    generate:
      - sizes.py --min-width 33 --max-width 36 --max-height 50 --seed {1..3}
      - sizes.py --min-width 10 --max-width 30 --max-height 50 --seed {1..3}

stress:
  - sizes.py --max-width 14 --max-height 6 --seed {seed}

solutions:
  rows.py: AC
  all_pairs.cpp: AC
  all_pairs.py: {groups: {large: TLE}, score: 50}
  narrow_mask.cpp: {groups: {large: WA}, score: 50}
  full_cracks.py: WA
