# Three floor zones on PETS 2009 S2L1, view 1, for `lowlux evaluate trespass`.
cameras:
  street:
    zones:
      west: {kind: restricted, points: [[0.10, 0.45], [0.45, 0.38], [0.45, 0.62], [0.10, 0.62]]}
      crossing: {kind: restricted, points: [[0.50, 0.36], [0.74, 0.36], [0.74, 0.62], [0.50, 0.62]]}
      east: {kind: restricted, points: [[0.78, 0.45], [0.98, 0.45], [0.98, 0.85], [0.78, 0.85]]}
