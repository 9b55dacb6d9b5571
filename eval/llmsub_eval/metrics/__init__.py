"""The field's scoring rules as pure functions: one item's gold and answers in, its ratios out."""
