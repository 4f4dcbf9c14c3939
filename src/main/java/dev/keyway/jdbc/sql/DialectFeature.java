package dev.keyway.jdbc.sql;

/** A way in which a database departs from the plainest reading of standard SQL. */
public enum DialectFeature {
  /** A backslash escapes the next character of a string, and {@code #} starts a comment. */
  MYSQL_SYNTAX,
  /** Names may be written in square brackets. */
  BRACKETS,
  /** Block comments nest. */
  NESTED_COMMENTS,
  /** Strings may be written between {@code $tag$} marks. */
  DOLLAR_QUOTES,
  /** A question mark is an operator, and strings marked E have escapes. */
  POSTGRES_SYNTAX,
  /** Strings may be written {@code q'[...]'}, and a block runs up to a line with one slash. */
  ORACLE_SYNTAX,
  /** The server takes many statements at once, and they share variables. */
  BATCHES,
  /** CREATE, ALTER and DROP commit the open transaction. */
  DDL_COMMITS,
  /** A lock needs no table and outlives DDL, so it is taken before tables are made. */
  LOCKS_BY_NAME,
  /** An open result keeps writers waiting. */
  READS_BLOCK_WRITES,
  /** JDBC's catalogs stand where other databases have schemas. */
  CATALOGS_AS_SCHEMAS,
  /** The driver tells what type a parameter should have. */
  DESCRIBES_PARAMETERS,
  /** A procedure's OUT parameters must be registered. */
  OUT_PARAMETERS,
  /** Any number of keys is one parameter, which is quick with or without an index. */
  ARRAYS,
  /** An INSERT of a query reserves more identity values than it uses. */
  SKIPS_IDENTITIES,
  /** Joins need an index, for the database builds no hash table. */
  NESTED_LOOPS
}
