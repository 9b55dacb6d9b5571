"""From an instance to the words, and then the tokens, that a model reads and writes."""

from llmsub.prompts.template import DEFAULT_TEMPLATE, Template, template_named

__all__ = ["DEFAULT_TEMPLATE", "Template", "template_named"]
