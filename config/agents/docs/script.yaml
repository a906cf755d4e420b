# Rules for the scripted model of `agentzone dev`. They prove wiring, never answer quality.
rules:
  - when: ORD-?\d|my order|refund|warrant|headphone|loyalty|shipping|report a bug
    provided: "'hand_back' in tools"  # only under a router
    calls: [{tool: hand_back}]

  - when: '\b(run|execute)\b[^:]*:\s*(?P<code>.+)'
    calls: [{tool: execute_python, arguments: {code: "{{ code }}"}}]
    reply: "{% if result.error %}It did not run: {{ result.message }}{% else %}It prints: {{ result.output }}{% endif %}"

  - when: '\b(team|our|notes?)\b'
    calls: [{tool: custom_documentation, arguments: {query: "{{ prompt }}"}}]
    reply: >-
      {% if result.error %}{{ result.message }}
      {% else %}From the note "{{ result.notes[0].title }}": {{ result.notes[0].text.partition("\n")[2] | trim }}
      {% endif %}

  # This rule needs the internet, so no local smoke test or evaluation uses it.
  - when: '\bsearch the AWS doc\w* for (?P<topic>[^,]+)'
    calls: [{tool: search_documentation, arguments: {search_phrase: "{{ topic }}"}}]
    reply: |
      {% for found in result.search_results[:3] if found.url %}- [{{ found.title }}]({{ found.url }})
      {% else %}The AWS documentation could not be searched, or it has nothing on that.{% endfor %}
