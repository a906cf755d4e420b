cases:
  - id: greets
    prompt: Please say hello.
    expected: Greets the user briefly.
    contains: hello
