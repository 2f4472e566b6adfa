description: Assertions
prompts: file://prompts.txt
providers: [echo]
assertionTemplates:
  polite: { type: not-icontains, value: stupid }
defaultTest:
  vars: { shop: Acme }
  assert:
    - $ref: "#/assertionTemplates/polite"
tests:
  - description: rude
    vars: { text: How STUPID }
  - description: several values
    vars: { text: [red apple, green pear] }
    assert:
      - { type: contains-any, value: "apple, plum" }
  - description: templates
    vars: { text: "Welcome to {{shop}}" }
    assert:
      - { type: equals, value: "Welcome to {{ shop }}" }
  - description: schema
    vars: { text: '{"id": 7}' }
    assert:
      - { type: is-json, value: { type: object, required: [id] } }
  - description: JSON within
    vars: { text: 'Here: {"id": "7"} and so on' }
    assert:
      - { type: not-contains-json, value: { properties: { id: { type: number } } } }
      - { type: contains-json }
  - description: weighted
    vars: { text: one two }
    threshold: 0.7
    assert:
      - { type: starts-with, value: one, weight: 3 }
      - { type: word-count, value: { min: 3 } }
  - description: set
    vars: { text: kitten }
    assert:
      - type: assert-set
        threshold: 0.5
        assert:
          - { type: levenshtein, value: sitting, threshold: 3 }
          - { type: regex, value: "^\\d+$" }
      - { type: contains, value: dog, weight: 0 }
  - description: code
    vars: { text: a;b }
    assert:
      - { type: javascript, value: 'const parts = output.split(";"); parts[0] === context.vars.text[0]' }
      - { type: javascript, value: "file://length.cjs", threshold: 0.1, metric: brevity }
  - description: code that throws
    vars: { text: plain }
    assert:
      - { type: not-javascript, value: JSON.parse(output).ok }
  - description: python
    vars: { text: "x,y,z" }
    assert:
      - { type: python, value: "output.split(',')[0] == context['vars']['text'][0]" }
  - description: transformed
    vars: { text: quiet }
    options: { transform: output.toUpperCase(), suffix: "!" }
    assert:
      - { type: equals, value: QUIET, transform: "output.slice(0, -1)" }
  - description: cannot be graded
    vars: { text: anything }
    assert:
      - { type: contains, value: any, transform: output.missing.field }
  - file://more.csv
