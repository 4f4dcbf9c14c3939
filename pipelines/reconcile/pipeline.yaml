description: Compare what the old load wrote with what the new one writes, before retiring the old one.

params:
  old: old.txt
  new: new.csv
  allowed: {type: int, default: 5, description: The most differences with which the run succeeds.}

# Two files, so that the list of differences is published even if there are too many.
run: [compare.yaml, verdict.yaml]
