# Rules for the scripted model of `agentzone dev`. A real model never sees them.
rules:
  - when: '\b(hello|hi)\b'
    reply: Hello from NAME.
