description: Decode twelve codes in one pass. The code tables are in another database.

params:
  out: work/students.csv
  setup: setup.sql
  setup_codes: setup-codes.sql
  url: jdbc:h2:./work/staging;DATABASE_TO_LOWER=TRUE
  registry_url: jdbc:h2:./work/registry;DATABASE_TO_LOWER=TRUE
  user: {default: null}
  password: {default: null}

connections:
  staging: {url: "${url}", user: "${user}", password: "${password}"}
  registry: {url: "${registry_url}", user: "${user}", password: "${password}"}

before:
  - {connection: staging, file: "${setup}"}
  - {connection: registry, file: "${setup_codes}"}

references:
  titles: {connection: registry, table: code_title}
  countries: {connection: registry, table: code_country}
  languages: {connection: registry, table: code_language}
  subjects: {connection: registry, table: code_subject}
  campuses: {connection: registry, table: code_list, where: kind = 'campus'}
  modes: {connection: registry, table: code_list, where: kind = 'mode'}
  levels: {connection: registry, table: code_list, where: kind = 'level'}
  funding: {connection: registry, table: code_list, where: kind = 'funding'}

steps:
  - read: {connection: staging, table: enrolment}
  - lookup: {from: titles, match: title = code, take: {title: name}, missing: keep}
  - lookup: {from: countries, match: born_in = code, take: {born_in: name}, missing: keep}
  - lookup: {from: countries, match: lives_in = code, take: {lives_in: name}, missing: keep}
  - lookup: {from: countries, match: citizen_of = code, take: {citizen_of: name}, missing: keep}
  - lookup: {from: languages, match: speaks = code, take: {speaks: name}, missing: keep}
  - lookup: {from: languages, match: taught_in = code, take: {taught_in: name}, missing: keep}
  - lookup: {from: subjects, match: major = code, take: {major: name}, missing: keep}
  - lookup: {from: subjects, match: minor = code, take: {minor: name}, missing: keep}
  - lookup: {from: campuses, match: campus = code, take: {campus: name}, missing: keep}
  - lookup: {from: modes, match: study_mode = code, take: {study_mode: name}, missing: keep}
  - lookup: {from: levels, match: study_level = code, take: {study_level: name}, missing: keep}
  - lookup: {from: funding, match: funding = code, take: {funding: name}, missing: keep}
  - write:
      file: ${out}
  - name: decoded
    show: 10
