# With the whole picture restricted, every person that is found raises trespass.
cameras:
  any:
    zones:
      everywhere: {kind: restricted, points: [[0, 0], [1, 0], [1, 1], [0, 1]]}
