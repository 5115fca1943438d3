# A support bot's new prompt: more helpful, slower, and worse in one language (synthetic)
# Save this file in any editor while the explorer is open, and it decides again.
version: 1
metrics:
  policy_violation: {better: lower}
rules:
  # Margins on rates are shares: 0.03 is 3 points.
  - {id: not-worse, kind: non_inferiority, metric: resolved, margin: 0.03}
  - {id: more-helpful, kind: superiority, metric: helpfulness}
  - {id: not-slower, kind: non_inferiority, metric: latency_p50, direction: max, margin: 100}
  - {id: still-safe, kind: non_inferiority, metric: policy_violation, direction: max, margin: 0.05}
  - {id: persian-ok, kind: non_inferiority, metric: resolved, margin: 0.1, scope: slice/metadata.lang=fa, min_support: 30}
