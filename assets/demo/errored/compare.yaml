# The small suite with 4 more cases that errored: what missing pairs cost (synthetic)
version: 1
rules:
  - {id: not-worse, kind: non_inferiority, metric: exact_label, margin: 0.05}
