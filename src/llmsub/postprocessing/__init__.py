"""Optional steps after decoding, as GeneSis and PromptSub apply them."""
