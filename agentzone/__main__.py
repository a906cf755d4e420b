from agentzone.cli import main

main()
