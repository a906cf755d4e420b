description: Bug reports about the shop's website.
identity: optional

tables:
  tickets: {partition_key: ticketId, actions: [PutItem]}

tools:
  create_bug_report:
    description: File a bug report and return its ticket id. Call it only once the customer has given all three items.
    input_schema:
      type: object
      required: [description, stepsToReproduce, environment]
      properties:
        description: {type: string, description: What goes wrong., pattern: '\S', maxLength: 4000}
        stepsToReproduce: {type: string, description: What the customer did., pattern: '\S', maxLength: 4000}
        environment: {type: string, description: Their browser or app and device., pattern: '\S', maxLength: 500}
