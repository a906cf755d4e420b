# Played by `agentzone smoke` after each deploy. The keys are in docs/commands.md.
cases:
  - id: answers from the FAQ
    prompt: How much does express shipping cost?
    figures: 12.99
    never_calls: "*"

  - id: files a bug report
    # The same report gives the same ticket, so {{run}} makes each run write a row of its own.
    prompt: >-
      I want to report a bug.
      Description: the checkout page crashes with error code SMOKE-{{run}}.
      Steps to reproduce: add an item to the cart and click Pay.
      Environment: Chrome on macOS.
    calls:
      tool: tickets___create_bug_report
      result: {status: OPEN}
      quoted: ticketId
    row:
      table: tickets
      key: {ticketId: "{{ticketId}}"}
      fields: {status: OPEN, userId: "{{user_id}}"}
