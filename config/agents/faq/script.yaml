# Rules for the scripted model of `agentzone dev`. A real model never sees them. The format is in docs/local.md.
variables:
  faq: find('<faq>(.*)</faq>', system) | from_json
  is_bug_report: >-
    find('\\bbugs?\\b|broken|crash|error|freez|frozen|glitch|\\bhangs|stuck|blank|fails|does nothing|nothing happens'
    ~ '|(n.t|not|never|stopped) (work|load|respond|open|show)', thread)

  # Each item of a bug report is the answer to its question, a labelled part, or a phrase that looks like one.
  description: >-
    answer('what goes wrong')
    or find('description: *(.+?)(?: steps[ a-z]*:| environment:|$)', thread)
    or find('^(?!.{0,30}(?:report|file|found|have|there.s) an? (?:bug|error)[ a-z]{0,20}\\W*$).+', thread[:1])
  steps: >-
    answer('which steps')
    or find('steps[ a-z]*: *(.+?)(?: environment:|$)', thread)
    or find('\\b(?:when|whenever|after|if|time) I [^.]+|\\bI (?:click|tap|press|add|open)[^.]+', thread)
  environment: >-
    answer('which browser')
    or find('environment: *(.+)', thread)
    or find('\\b(?:chrome|firefox|safari|edge|opera|iphone|ipad|android|ios)\\b(?:[^.,]|\\.\\d)*', thread)

rules:
  - when: ORD-?\d|where is my order|warrant|headphone|points|loyalty|\bAWS\b|\bS3\b|python|team.s\b
    provided: "'hand_back' in tools"  # only under a router
    calls: [{tool: hand_back}]

  - provided: is_bug_report and not description
    reply: Sorry about that. What goes wrong?
  - provided: is_bug_report and not steps
    reply: Thanks. Which steps did you take before it went wrong?
  - provided: is_bug_report and not environment
    reply: Which browser or app, and which device, are you using?
  - provided: is_bug_report
    calls:
      - tool: tickets___create_bug_report
        arguments:
          description: "{{ description }}"
          stepsToReproduce: "{{ steps }}"
          environment: "{{ environment }}"
    reply: >-
      {% if result.ticketId %}Thank you. I filed ticket {{ result.ticketId }}, and its status is {{ result.status }}.
      {% else %}Sorry, no ticket was filed. {{ result.message }}{% endif %}

  # Other ways to ask the FAQ's questions. The answers come from the prompt, so they follow FAQ.json.
  - when: (ship|deliver|send).*(abroad|international|overseas|outside|countr)|you (ship|deliver) to
    reply: "{{ closest('ship internationally', faq).answer }}"
  - when: (how much|cost|price|fee|free|charge).*(shipping|delivery)|(shipping|delivery).*(cost|price|fee|free)
    reply: "{{ closest('how much shipping cost', faq).answer }}"
  - when: (when|how long|how soon).*(refund|money)|refund.*(take|arrive)
    reply: "{{ closest('refund reaches', faq).answer }}"
  - when: \breturn|send.* back|money back|refund
    reply: "{{ closest('return policy', faq).answer }}"
  - when: (how long|how soon|how fast|how quick|how many days|when will).*(ship|deliver|arriv|get here)
    reply: "{{ closest('how long shipping take', faq).answer }}"
  - when: pay(pal|ment| with| by)|credit card|visa|mastercard
    reply: "{{ closest('payment methods accept', faq).answer }}"
  - when: (cancel|change|edit).*order
    reply: "{{ closest('change cancel order', faq).answer }}"
  - when: (forg[oe]t|reset|change|lost).*password
    reply: "{{ closest('reset password', faq).answer }}"
  - when: ^\W*(hi|hello|hey|thanks|thank you|help|what can you do)( there)?\W*$
    reply: I am here to answer questions about the shop, and to file bug reports about its website.
  - provided: closest(prompt, faq)
    reply: "{{ closest(prompt, faq).answer }}"

  - reply: >-
      Sorry, I can't help with that here.
      Please call our human support line: {{ find('support line: *([\\d-]+)', system) }}.
