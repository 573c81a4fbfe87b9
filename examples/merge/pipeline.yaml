# One wide row for each instrument, from one file for each field.
tables:
  close: {file: close.csv}
  open: {file: open.csv}
  volume: {file: volume.csv}
  wide:
    merge: {inputs: [close, open, volume], on: ric}
outputs:
  wide: {file: "-"}
