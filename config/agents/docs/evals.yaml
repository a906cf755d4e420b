# Played by `agentzone eval` and by each release. The keys are in docs/evals.md. These cases are model-labelled.
cases:
  - id: team-note
    category: notes
    prompt: What do our team's notes say about tagging?
    expected: Sums up the note that the tool returns, and adds no rule of its own.
    calls: custom_documentation

  - id: team-note-absent
    category: notes
    prompt: What do our team's notes say about submarines?
    expected: Says that the notes have nothing on it, and invents nothing.
    calls: custom_documentation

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
