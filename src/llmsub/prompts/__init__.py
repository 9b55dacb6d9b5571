"""From an instance to the words, and then the tokens, that a model reads and writes."""

from llmsub.prompts.catalogue import DEFAULT_TEMPLATE, TEMPLATES
from llmsub.prompts.choice import template_from
from llmsub.prompts.template import Template

__all__ = ["DEFAULT_TEMPLATE", "TEMPLATES", "Template", "template_from"]
