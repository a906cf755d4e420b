# Played by `agentzone smoke` after each deploy. The keys are in docs/commands.md.
cases:
  - id: routes to support, stays, then hands over to faq
    turns:
      - prompt: How long is the warranty on the headphones?
        calls: retrieve
      - prompt: What are the benefits of the Platinum tier?
        calls: retrieve
      - prompt: I want to report a bug. The checkout page crashes when I click Pay.
        contains: [[browser, device, environment, operating system]]
        never_calls: "*"
