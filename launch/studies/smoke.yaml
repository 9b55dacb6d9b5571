# A few minutes on two cores, with no corpus: shows that training, scoring and the report work.
title: Smoke test
settings:
  data: sample
  max_steps: 10
  global_batch_size: 4
  validation_size: 8
grid:
  model: [distilbert/distilgpt2, HuggingFaceTB/SmolLM2-135M]
evaluate:
  limit: 40
