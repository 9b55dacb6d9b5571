title: PromptSub, Table 2 (LS07)
settings:
  recipe: ../recipes/papers/promptsub.yaml
  data: ls07
grid:
  seed: [0, 1, 2, 3, 4]
retrain: true
evaluate:
  # The paper's PromptSub is the stage after `rerank`. The last two steps are those of GeneSis+WN.
  postprocess: [lemmatise, pos, rerank, cut, fallback]
