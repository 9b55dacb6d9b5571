# GPT-2 large, 774M parameters.
model: openai-community/gpt2-large
data: ls14
output_dir: runs/gpt2-large
deepspeed: zero2
global_batch_size: 32
per_device_train_batch_size: 4
save_steps: 250
hardware: {gpu: v100-32, nodes: 1, gpus_per_node: 2}
