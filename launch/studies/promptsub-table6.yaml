title: PromptSub, Table 6 (sampling)
settings:
  recipe: ../recipes/papers/promptsub.yaml
  model: openai-community/gpt2
  data: ls21
grid:
  sampling: [topsub, freqsub]
