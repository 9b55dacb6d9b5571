title: LSLlama's table, and the two other wordings that its poster compares
settings:
  recipe: ../recipes/papers/lsllama.yaml
grid:
  template: [lsllama, lsllama-synonyms, lsllama-replace]
sbatch: [--mem=256G]  # for the offloaded weights and optimiser
evaluate:
  benchmark: [nnseval, benchls, lexmturk]
