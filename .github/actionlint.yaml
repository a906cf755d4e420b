paths:
  .github/workflows/*.yml:
    ignore:
      # Newer than actionlint 1.7.12. Without it, GitHub cancels a waiting release when the next one arrives.
      - unexpected key "queue" for "concurrency" section
