judge: 1
name: Shuffled Cards
time_limit: 1s
passes: 2
checker: checker.py
validator: validator.py

solutions:
  tagged_digits.py: AC
  plain_digits.py: WA
