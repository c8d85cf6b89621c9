judge: 1
name: Domino Tiling
source: ZJCPC 2017, problem I (Codeforces Gym 104461)
time_limit: 2s
memory_limit: 64MiB
checker: checker.py
jury_time_limit: 60s  # checking a million cases takes some seconds
validator: validator.py
visualizer: visualizer.py
reference: rings.py

groups:
  sample: {}
  small:
    generate:
      - sizes.py --cases 20 --max-side 5 --seed {1..2}
  large:
    generate:
      - all_sizes.py --part {1..13} --parts 13
      - repeat.py 1000000 2 1
      - repeat.py 2000000 1 1

stress:
  - sizes.py --cases 10 --max-side 14 --seed {seed}

solutions:
  rings.py: AC
  rings.cpp: AC
  mirrored.py: AC
  editorial_blocks.py: WA
  reused_label.py: WA
  misses_5x6.py: WA
  backtrack.py: TLE
