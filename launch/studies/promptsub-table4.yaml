title: PromptSub, Table 4 (LS21)
settings:
  recipe: ../recipes/papers/promptsub.yaml
  data: ls21
grid:
  seed: [0, 1, 2, 3, 4]
retrain: true
