package dev.keyway.jdbc.sql;

/** A way in which a database departs from the plainest reading of standard SQL. */
public enum DialectFeature {
  /** The server runs what a comment that starts with an exclamation mark holds. */
  CODE_COMMENTS,
  /** A question mark may be an operator, so the driver needs it doubled. */
  QUESTION_MARK_OPERATORS,
  /** A block of procedural code runs up to a line with one slash. */
  SLASH_ENDS_BLOCKS,
  /** The server takes many statements at once, and they share variables. */
  BATCHES,
  /** CREATE, ALTER and DROP commit the open transaction. */
  DDL_COMMITS,
  /** They do not if they say TEMPORARY. */
  TEMPORARY_DDL_KEEPS_TRANSACTION,
  /** BEGIN, START TRANSACTION and LOCK TABLES commit the open transaction. */
  BEGIN_COMMITS,
  /** An update of a join cannot change a column that it joins by. */
  FIXED_JOIN_COLUMNS,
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
