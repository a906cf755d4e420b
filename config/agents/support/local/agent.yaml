# `agentzone dev` serves a demo page on a free loopback port.
browser_configuration:
  allowed_hosts: [example.com, "http://127.0.0.1:*"]
