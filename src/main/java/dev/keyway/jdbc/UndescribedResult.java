package dev.keyway.jdbc;

import java.sql.SQLException;

/** The database can tell a statement's columns only by running it. */
public final class UndescribedResult extends SQLException {
  private static final long serialVersionUID = 1L;

  public UndescribedResult(String reason) {
    super(reason);
  }
}
