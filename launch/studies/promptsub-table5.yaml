title: PromptSub, Table 5 and Figure 3 (model capacity)
settings:
  recipe: ../recipes/papers/promptsub.yaml
grid:
  data: [ls14, ls21]
  model: [openai-community/gpt2, openai-community/gpt2-medium, openai-community/gpt2-large]
retrain: true
