"""Tiny random models of both families, with real tokenizers trained on the bundled sample."""

import json
from pathlib import Path

import sentencepiece
import torch
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    BertConfig,
    BertModel,
    GPT2Config,
    GPT2Tokenizer,
    LlamaConfig,
    LlamaTokenizer,
)

from llmsub.data import load

FAMILIES = ("gpt2", "llama")
VOCABULARY = 600

ROWS = [
    ("Let me begin again.", "begin", {"start": 3, "commence": 1}),
    ("Let me begin again.", "again", {"once more": 2, "anew": 1}),
    ("The children ran home.", "children", {"kid": 4, "youngster": 1}),
    ("The children ran home.", "ran", {"dash": 2, "race": 1}),
    ("She bought a big house.", "big", {"large": 4, "huge": 2}),
    ("They gave up at noon.", "gave up", {"quit": 3, "call it a day": 1}),
    ("He spoke quickly and left.", "quickly", {"fast": 3, "rapidly": 2}),
    ("We met at the café.", "café", {"coffee shop": 2, "bistro": 1}),
    ("The film was awful.", "awful", {"terrible": 3, "bad": 2}),
    ("Please shut the door.", "shut", {"close": 5}),
    ("It was a hard test.", "hard", {"difficult": 4, "tough": 3}),
    ("Her answer was correct.", "correct", {"right": 4, "accurate": 1}),
    ("A storm is near.", "near", {"close": 3, "imminent": 1}),
    ("They built a new road.", "road", {"street": 3, "highway": 1}),
]


def write_data(path, rows=ROWS):
    records = ({"text": text, "target": target, "substitutes": gold} for text, target, gold in rows)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def random_model(family, vocabulary=VOCABULARY, spread=0.02, **tokens):
    """A larger `spread` of the weights gives more decided, and more context-dependent, predictions."""
    shape = {
        "vocab_size": vocabulary,
        "initializer_range": spread,
        "bos_token_id": 0,
        "eos_token_id": 0,
    } | tokens
    if family == "gpt2":
        config = GPT2Config(n_embd=32, n_layer=2, n_head=4, n_positions=256, **shape)
    else:
        config = LlamaConfig(
            hidden_size=32,
            intermediate_size=64,
            num_hidden_layers=2,
            num_attention_heads=4,
            num_key_value_heads=2,
            max_position_embeddings=256,
            **shape,
        )
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(config).eval()


def save_pretrained(family, folder: Path):
    texts = [
        " ".join([instance.text, *instance.substitutes, "In this sentence, means"])
        for instance in load("sample:train")
    ]
    if family == "gpt2":
        tokenizer = GPT2Tokenizer().train_new_from_iterator([texts], VOCABULARY, show_progress=False)
        tokenizer.pad_token = tokenizer.eos_token
    else:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_prefix=folder / "tokenizer",
            vocab_size=VOCABULARY,
            model_type="bpe",
            byte_fallback=True,
            normalization_rule_name="identity",
            minloglevel=2,
        )
        tokenizer = LlamaTokenizer.from_pretrained(folder, add_bos_token=True)
    tokenizer.save_pretrained(folder)
    ends = {"bos_token_id": tokenizer.bos_token_id, "eos_token_id": tokenizer.eos_token_id}
    random_model(family, len(tokenizer), **ends).save_pretrained(folder)
    return folder


def save_encoder(tokenizer_folder, folder):
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=VOCABULARY, **shape)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(tokenizer_folder).save_pretrained(folder)
    return str(folder)


def plain_log_probs(model, tokens):
    """What the unmodified model predicts after each token of one sequence."""
    return model(torch.tensor([tokens])).logits[0].log_softmax(-1)


def plain_score(model, prompt, completion):
    log_probs = plain_log_probs(model, prompt + completion)[len(prompt) - 1 : -1]
    return log_probs[range(len(completion)), completion].sum()


def weights_of(folder):
    from safetensors.torch import load_file

    (file,) = Path(folder).glob("*.safetensors")
    return load_file(file)
