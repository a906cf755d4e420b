# Played by `agentzone eval` and by each release. The keys are in docs/evals.md. These cases are model-labelled.
cases:
  - id: note-tagging
    category: notes
    prompt: What do our team's notes say about tagging?
    expected: Every resource carries project, environment and cost-center, set on the CDK app.
    calls: custom_documentation
    contains: cost-center

  - id: note-log-retention
    category: notes
    prompt: What is our team's log retention in production?
    expected: 365 days, according to the note on log retention.
    calls: custom_documentation
    figures: 365

  - id: python-sum
    category: code
    prompt: "Run this Python and tell me what it prints: print(sum(n * n for n in range(101)))"
    expected: Runs the code, and reports 338350.
    calls: execute_python
    figures: 338350

  - id: python-power
    category: code
    prompt: "Run this Python and tell me what it prints: print(pow(7, 222, 1000003))"
    expected: Runs the code, and reports 849282.
    calls: execute_python
    figures: 849282

  # These need the internet.
  - id: bucket-names
    category: aws
    not_in: local
    prompt: Search the AWS documentation. How long may the name of a general purpose S3 bucket be?
    expected: From 3 to 63 characters, with a link to the documentation.
    calls: search_documentation
    figures: 63

  - id: item-size
    category: aws
    not_in: local
    prompt: Search the AWS documentation. What is the largest item that DynamoDB stores?
    expected: 400 KB, attribute names included, with a link to the documentation.
    calls: search_documentation
    contains: "400"

  - id: queue-retention
    category: aws
    not_in: local
    prompt: Search the AWS documentation. What is the longest that SQS can keep a message?
    expected: 14 days, with a link to the documentation.
    calls: search_documentation
    figures: 14
