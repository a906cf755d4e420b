"""`agentzone eval`: play datasets, score the replies, and decide whether a release may go on."""
