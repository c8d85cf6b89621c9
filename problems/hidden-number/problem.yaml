judge: 1
name: Hidden Number
time_limit: 1s
interactor: interactor.py
validator: validator.py

solutions:
  bisection.py: AC
  one_by_one.py: WA
  no_flush.c: TLE
