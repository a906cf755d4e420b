name: NAME
description: A general assistant.

model_configuration:
  model_id: amazon.nova-2-lite-v1:0
