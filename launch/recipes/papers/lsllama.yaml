# LSLlama with the settings of its authors' script. docs/papers.md has the commands.
model: huggyllama/llama-7b
data: benchls  # this protocol trains on TSAR English, as nnseval and lexmturk do
output_dir: runs/lsllama
template: lsllama
repetition_penalty: 1.11
targets_per_example: 1
global_batch_size: 128
per_device_train_batch_size: 4
learning_rate: 2e-5
warmup_steps: 0.03
num_train_epochs: 4
validation_size: 0  # the last weights are the model
max_length: 512
deepspeed: zero3_offload
hardware: {gpu: v100-32, nodes: 1, gpus_per_node: 4}
