model: openai-community/gpt2
data: ["coinco:dev", semeval07, wordnet]
leave_out: ls14
output_dir: runs/ls14-gpt2-1
num_train_epochs: 1
learning_rate: 2.5e-4
global_batch_size: 24
per_device_train_batch_size: 24
max_length: 112
validation_size: 0
