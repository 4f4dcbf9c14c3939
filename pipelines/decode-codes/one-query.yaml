description: The same result from one lookup, whose reference joins the code tables in the registry.

include: pipeline.yaml

before:
  - {connection: staging, file: "${setup}"}
  - {connection: registry, file: "${setup}"}
  - {connection: registry, file: "${setup_codes}"}

references:
  names:
    connection: registry
    query: |
      SELECT e.student_no, title.name AS title,
             born.name AS born_in, lives.name AS lives_in, citizen.name AS citizen_of,
             speaks.name AS speaks, taught.name AS taught_in,
             major.name AS major, minor.name AS minor,
             campus.name AS campus, mode.name AS study_mode,
             level.name AS study_level, funding.name AS funding
      FROM enrolment e
      LEFT JOIN code_title title ON title.code = e.title
      LEFT JOIN code_country born ON born.code = e.born_in
      LEFT JOIN code_country lives ON lives.code = e.lives_in
      LEFT JOIN code_country citizen ON citizen.code = e.citizen_of
      LEFT JOIN code_language speaks ON speaks.code = e.speaks
      LEFT JOIN code_language taught ON taught.code = e.taught_in
      LEFT JOIN code_subject major ON major.code = e.major
      LEFT JOIN code_subject minor ON minor.code = e.minor
      LEFT JOIN code_list campus ON campus.kind = 'campus' AND campus.code = e.campus
      LEFT JOIN code_list mode ON mode.kind = 'mode' AND mode.code = e.study_mode
      LEFT JOIN code_list level ON level.kind = 'level' AND level.code = e.study_level
      LEFT JOIN code_list funding ON funding.kind = 'funding' AND funding.code = e.funding

steps:
  - read: {connection: staging, table: enrolment}
  - lookup:
      from: names
      match: student_no
      take: [title, born_in, lives_in, citizen_of, speaks, taught_in,
             major, minor, campus, study_mode, study_level, funding]
  - write:
      file: ${out}
  - name: decoded
    show: 10
