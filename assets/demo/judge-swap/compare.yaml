# A cheap judge agrees on nine task families and fails the one that matters (synthetic)
judges:
  correct:
    audit: {judged: baseline.jsonl, reference: baseline-big.jsonl, family: metadata.task}
    max_disagreement: 0.10
    fallback: big-judge.yaml
rules:
  - {id: not-worse, kind: non_inferiority, metric: correct, margin: 0.03}
  - {id: multi-step-ok, kind: non_inferiority, metric: correct, margin: 0.1, scope: slice/metadata.task=multi_step, min_support: 50}
