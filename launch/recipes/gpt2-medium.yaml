# GPT-2 medium, 355M parameters.
model: openai-community/gpt2-medium
data: ls14
output_dir: runs/gpt2-medium
deepspeed: zero1
global_batch_size: 32
per_device_train_batch_size: 4
save_steps: 500
hardware: {gpu: v100-32, nodes: 1, gpus_per_node: 1}
