package dev.keyway.jdbc.sql;

import dev.keyway.expression.syntax.SqlScanner;

/** What reading and writing SQL text needs to know of a database. */
public interface SqlSyntax {
  boolean has(DialectFeature feature);

  /** Finds strings, quoted names and comments as the database does. */
  SqlScanner scanner();

  /** A name, quoted so that it may hold any character. */
  String quote(String name);
}
