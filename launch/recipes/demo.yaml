# The bundled sample is small, so it gets small steps and more epochs.
data: sample
global_batch_size: 4
num_train_epochs: 3
