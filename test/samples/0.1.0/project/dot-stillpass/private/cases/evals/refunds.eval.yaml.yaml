# Cases about data subjects. Never copy them out of .stillpass: erasure could not follow.
kind: stillpass.private-cases
version: 1
cases:
  - name: plate
    input: My plate came broken
    context:
      tenant: acme
    expect:
      contains: voucher
    kept:
      job: d6c0222572933b88
      label: regression
      rate: 1
      status: completed
      subject: true
