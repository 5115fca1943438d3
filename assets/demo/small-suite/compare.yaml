# 34 cases and 4 improved: too few to decide (synthetic)
version: 1
rules:
  - {id: not-worse, kind: non_inferiority, metric: exact_label, margin: 0.05}
