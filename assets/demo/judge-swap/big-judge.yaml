# A synthetic judge. For a real one, use `provider: openai_compatible` and a `base_url`.
metric: correct
provider: command
command: [sh, judge.sh, big]
model: big-judge
revision: "2026-11-01"
decoding: {temperature: 0}
rubric: rubric.md
rubric_revision: 1
prompt: prompt.md
price_per_call: 0.004
