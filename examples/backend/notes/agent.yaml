name: Notes
description: Saves the user's notes.
model_configuration:
  model_id: amazon.nova-2-lite-v1:0
environment:
  BACKEND_URL: ${BACKEND_URL}
tool_configuration:
  - type: self-created-tool
    name: save_note
