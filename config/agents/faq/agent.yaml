name: Shop help
description: Answers common questions about the shop, and files bug reports about its website.

model_configuration:
  model_id: amazon.nova-2-lite-v1:0
  temperature: 0.1
  max_tokens: 1024

prompt_variables:
  FAQ: FAQ.json
  SUPPORT_LINE: 1-800-555-0100

tool_configuration:
  - {type: gateway, name: tickets___create_bug_report}

routing_hints:
  - Something on the website or in the app is broken
  - Shipping times and costs, payment methods, or a forgotten password
  - A greeting, or anything that fits no other agent
