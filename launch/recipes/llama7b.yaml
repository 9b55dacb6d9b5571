# LLaMA-7B, all 6.7B parameters.
model: huggyllama/llama-7b
data: ls14
output_dir: runs/llama7b
deepspeed: zero3
global_batch_size: 32
per_device_train_batch_size: 2
save_steps: 200
hardware: {gpu: v100-32, nodes: 2, gpus_per_node: 4}
