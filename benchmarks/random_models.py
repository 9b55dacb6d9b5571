"""Models of real shapes with random weights, for a machine that can download nothing."""

from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, GPT2Config, GPT2Tokenizer, LlamaConfig

from benchmarks.meters import DEVICE
from llmsub.data import load
from llmsub.manifest import Manifest
from llmsub.prompts import DEFAULT_TEMPLATE
from llmsub.prompts.encoder import DEFAULT_MAX_LENGTH

DATA = "sample"
SHAPES = {
    "gpt2-large": GPT2Config(n_embd=1280, n_layer=36, n_head=20),
    "llama7b": LlamaConfig(hidden_size=4096, intermediate_size=11008, num_hidden_layers=32),
    "tiny": LlamaConfig(
        hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4, vocab_size=600
    ),
}


def save_random_model(shape: str, folder: Path) -> None:
    config = SHAPES[shape]
    texts = [" ".join([each.text, *each.substitutes]) for each in load(f"{DATA}:train")]
    tokenizer = GPT2Tokenizer().train_new_from_iterator([texts], config.vocab_size, show_progress=False)
    tokenizer.save_pretrained(folder)
    config.bos_token_id = config.eos_token_id = tokenizer.eos_token_id
    torch.manual_seed(0)
    with DEVICE:
        AutoModelForCausalLM.from_config(config, dtype=torch.float16).save_pretrained(folder)
    torch.cuda.empty_cache()
    Manifest(DEFAULT_TEMPLATE, "en", DEFAULT_MAX_LENGTH).write(folder)
