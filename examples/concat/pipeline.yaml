# Two months whose columns differ, one after the other.
tables:
  jan: {file: jan.csv}
  feb: {file: feb.csv}
  both:
    concat: {inputs: [jan, feb], backfill: typed, source-column: month}
outputs:
  both: {file: "-"}
