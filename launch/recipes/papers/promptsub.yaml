# PromptSub as in section 4.2 of its paper. docs/papers.md has the command for each table.
model: openai-community/gpt2-medium
data: ls14
output_dir: runs/promptsub
template: augp
sampling: freqsub
targets_per_example: 1
global_batch_size: 16
per_device_train_batch_size: 4
learning_rate: 1e-5
lr_scheduler_type: constant
warmup_steps: 0
max_grad_norm: 1.0
dropout: 0.2
num_train_epochs: 8
eval_strategy: epoch
metric_for_best_model: p@1
validation_size: 10000  # all of it
max_length: 512
seed: 0
hardware: {gpu: v100-32, nodes: 1, gpus_per_node: 1}
