description: The signed-in customer's loyalty record.

tables:
  customers: {partition_key: userId, actions: [GetItem]}

tools:
  get_profile:
    description: Get the customer's loyalty tier and points.
