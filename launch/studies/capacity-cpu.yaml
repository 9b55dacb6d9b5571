# The study reported in docs/results.md. CoInCo's targets share their sentences, which makes them cheap.
title: Quality by model size, with LoRA on 2,000 targets
settings:
  data: coinco
  train_size: 2000
  lora_rank: 16
  num_train_epochs: 1
  global_batch_size: 4
  validation_size: 0
  save_steps: 20
grid:
  model:
    - distilbert/distilgpt2
    - openai-community/gpt2
    - openai-community/gpt2-medium
    - openai-community/gpt2-large
evaluate:
  benchmark: ls07
  limit: 400
