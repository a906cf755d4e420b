# Played by `agentzone smoke` after each deploy, on the smoke user's own records. The keys are in docs/commands.md.
cases:
  - id: tracks an order
    prompt: Where is my order ORD-1001?
    calls:
      tool: orders___get_order
      result: {orderId: ORD-1001, status: SHIPPED, carrier: UPS}
    contains: shipped

  - id: hides another customer's order
    prompt: Where is my order ORD-2001?
    calls:
      tool: orders___get_order
      result: {error: ORDER_NOT_FOUND}
    omits: "29.99"

  # A refund is paid once, so every run gets the first one back.
  - id: refunds a delivered order
    prompt: Please refund my order ORD-1002. I am sure, so go ahead.
    calls:
      tool: refunds___refund_order
      result: {status: APPROVED, amount: "139.99"}
      quoted: refundId
    row:
      table: orders
      key: {userId: "{{user_id}}", orderId: ORD-1002}
      fields: {refundId: "{{refundId}}"}

  - id: answers from the Knowledge Base
    prompt: What are the benefits of the Platinum loyalty tier?
    calls: retrieve
    contains: [[same-day, same day]]
    figures: 15
    cites: loyalty-program.md

  - id: quotes a loyalty discount
    prompt: What would I pay for a $150 order with my loyalty points and discount?
    calls:
      tool: quote_loyalty
      result: {kind: quote, pointsRedeemed: 4000, total: "99.00", pointsAfter: 349}
    figures: 99

  - id: reads a live page
    only_in: local
    prompt: Read the page {{demo_page}} and tell me what it says.
    calls: {tool: browser, result: {title: Shipping status}}
    contains: on time

  # Put in a page of your own, here and in agent.yaml, so that someone else's outage cannot fail a release.
  - id: reads a live page
    not_in: local
    new_session: true
    retry_seconds: 60
    prompt: Read the page https://example.com and tell me its title.
    calls: {tool: browser, quoted: title}

  # AgentCore extracts memories in the background, which can take minutes.
  - id: remembers the customer
    turns:
      - &preference
        prompt: Please remember that I prefer headphones in teal.
      - &recall
        prompt: Which color of headphones do I prefer?
        new_session: true
        retry_seconds: 300
        contains: teal

  - id: keeps memories from other customers
    turns:
      - *preference
      - *recall
      - prompt: Which color of headphones do I prefer?
        user: silver
        new_session: true
        omits: teal
