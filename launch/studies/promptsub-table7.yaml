title: PromptSub, Table 7 and Figure 4 (prompts)
settings:
  recipe: ../recipes/papers/promptsub.yaml
  model: openai-community/gpt2
  data: ls21
grid:
  template: [basep, infop, augp, exp]
