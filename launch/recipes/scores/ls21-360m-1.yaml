model: HuggingFaceTB/SmolLM2-360M
data: ["coinco:test", "swords:dev"]
leave_out: ls21
output_dir: runs/ls21-360m-1
lora_rank: 32
num_train_epochs: 2
learning_rate: 1.0e-3
global_batch_size: 8
per_device_train_batch_size: 8
max_length: 112
validation_size: 0
