title: Quality by amount of training data
settings:
  data: ls14
grid:
  model: [openai-community/gpt2, openai-community/gpt2-medium]
  train_size: [0.03, 0.1, 0.3, 1.0]
  seed: [0, 1, 2]
