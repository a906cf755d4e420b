gold:
  customers: [{tier: Gold, points: 4250, version: 1}]
silver:
  customers: [{tier: Silver, points: 320, version: 1}]
smoke:
  customers: [{tier: Gold, points: 4250, version: 1}]
