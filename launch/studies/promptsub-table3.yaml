title: PromptSub, Table 3 (LS14)
settings:
  recipe: ../recipes/papers/promptsub.yaml
  data: ls14
grid:
  seed: [0, 1, 2, 3, 4]
retrain: true
