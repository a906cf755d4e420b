# Also runs on AgentCore's managed harness. Try `agentzone smoke --env sandbox --host harness`.
harness: true
