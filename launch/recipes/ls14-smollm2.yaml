# A little over half an epoch, which two cores do within 45 minutes.
model: HuggingFaceTB/SmolLM2-135M
data: ls14
output_dir: runs/ls14-smollm2
max_steps: 300
eval_steps: 100
