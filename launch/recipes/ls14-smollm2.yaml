# The run reported in docs/results.md.
model: HuggingFaceTB/SmolLM2-135M
data: ls14
output_dir: runs/ls14-smollm2
num_train_epochs: 1
