model: HuggingFaceTB/SmolLM2-360M
data: ["coinco:dev", semeval07, wordnet]
leave_out: [ls14, runs/ls14-documents.jsonl]  # best_scores.sh writes the latter, for the reranker
output_dir: runs/ls14-360m-1
lora_rank: 32
num_train_epochs: 1
learning_rate: 1.0e-3
global_batch_size: 24
per_device_train_batch_size: 24
max_length: 112
validation_size: 0
