name: Front desk
description: Passes each conversation to the agent that can help, and on again when the subject changes.

model_configuration:
  model_id: amazon.nova-2-lite-v1:0
  temperature: 0
  max_tokens: 256

router_configuration:
  agents: [faq, support, docs]
  fallback: faq
  fallback_message: I am not sure who can best help with that, so I have passed it to our general help.
