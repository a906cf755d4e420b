description: An example to replace.

tools:
  count_words:
    description: Count the words in a text.
    input_schema:
      type: object
      required: [text]
      properties:
        text: {type: string, description: The text to count., maxLength: 10000}
