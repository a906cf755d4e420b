"""Sessions: a row in DynamoDB that is lease and index, and one immutable record per turn in a store."""
