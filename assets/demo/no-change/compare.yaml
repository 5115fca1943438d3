# 200 cases and none differ: equivalent, and not shown to be better (synthetic)
version: 1
rules:
  - {id: not-worse, kind: non_inferiority, metric: exact_label, margin: 0.05}
  - {id: same-quality, kind: equivalence, metric: exact_label, margin: 0.05}
  - {id: better, kind: superiority, metric: exact_label}
