model: openai-community/gpt2
data: ["coinco:test", wordnet]
leave_out: [ls21, "swords:dev"]  # the reranker is fitted on the latter
output_dir: runs/ls21-gpt2-1
num_train_epochs: 1
learning_rate: 2.5e-4
global_batch_size: 24
per_device_train_batch_size: 24
max_length: 112
validation_size: 0
