# The adapter inside the package. Its card, src/llmsub/bundled/README.md, has the commands.
model: HuggingFaceTB/SmolLM2-360M
data: [coinco, "swords:dev"]  # the latter teaches longer contexts
output_dir: runs/bundled
template: {prompt: "{text}\nIn this sentence, {target}{where} means", completion: " {substitute}", unwrap: true}
lora_rank: 12  # 13 MB in half precision
learning_rate: 1.5e-3
global_batch_size: 8
per_device_train_batch_size: 8
num_train_epochs: 1
swap_share: 0.5
max_length: 112
tidy: true
eval_strategy: epoch
save_steps: 100
