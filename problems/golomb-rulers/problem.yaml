judge: 1
name: Golomb Rulers
output_only: true
checker: checker.py
validator: validator.py

groups:
  sample: {}
  rulers: {points: 100, score: sum}

solutions:
  shortest: {verdict: AC, score: 100}
  greedy: {verdict: PARTIAL, score: 84.597403}
  evenly_spaced: {verdict: WA, score: 0}
