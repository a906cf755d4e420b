# Rules for the scripted model of `agentzone dev`. A real model never sees them. The format is in docs/local.md.
rules:
  - when: \bAWS\b|\bS3\b|python|team.s\b
    output: {agent: docs}
  - when: \bbugs?\b|broken|crash|password|shipping|pay(pal|ment)
    output: {agent: faq}
  - when: ORD-?\d|order|refund|return|points|discount|loyalty|tier|warrant|headphone|watch|speaker|charger|remember|https?:/
    output: {agent: support}
  - output: {agent: faq}
