# OpenLLaMA, 3.4B parameters.
model: openlm-research/open_llama_3b_v2
data: ls14
output_dir: runs/llama3b
deepspeed: zero3
global_batch_size: 32
per_device_train_batch_size: 4
save_steps: 200
hardware: {gpu: v100-32, nodes: 1, gpus_per_node: 4}
