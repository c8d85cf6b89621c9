judge: 1
name: Nearest Point
time_limit: 1s
checker: {compare: tokens, tolerance: 1e-6}
validator: validator.py
reference: projection.py

groups:
  sample: {}
  secret:
    generate:
      - segments.py --most 5 --seed 1
      - segments.py --most 10000 --seed 1

stress:
  - segments.py --cases 3 --most 5 --seed {seed}

solutions:
  projection.py: AC
  ternary_search.py: AC
  whole_line.py: WA
  three_decimals.py: WA
