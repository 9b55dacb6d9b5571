title: Quality by model size, from GPT-2 to LLaMA-7B
grid:
  recipe:
    - ../recipes/gpt2.yaml
    - ../recipes/gpt2-medium.yaml
    - ../recipes/gpt2-large.yaml
    - ../recipes/gpt2-xl.yaml
    - ../recipes/llama3b.yaml
    - ../recipes/llama7b.yaml
  seed: [0, 1, 2]
