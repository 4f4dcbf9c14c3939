description: Fail if there are more differences than are allowed.

steps:
  - read: {file: work/differences.csv}
  - show: 20
  - aggregate: {compute: {differences: COUNT(*)}}
  - assert: {the loads agree: "differences <= :allowed"}
