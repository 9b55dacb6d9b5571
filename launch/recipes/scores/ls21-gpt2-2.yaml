model: runs/ls21-gpt2-1
data: ["coinco:test", "swords:dev"]
leave_out: ls21
output_dir: runs/ls21-gpt2-2
num_train_epochs: 1.5
learning_rate: 2.0e-4
global_batch_size: 8
per_device_train_batch_size: 8
max_length: 112
validation_size: 0
