package dev.keyway.jdbc.write;

import dev.keyway.data.Schema;
import dev.keyway.io.Sink;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.Table;
import java.sql.SQLException;
import java.util.List;

/** A write to a table that exists, checked against it. */
public interface WritePlan {
  /** Checks a write against its table. */
  @FunctionalInterface
  interface Planner {
    WritePlan plan(Session session, Table table) throws SQLException;
  }

  Sink sink();

  /** Starts to publish what {@link #sink} staged. */
  TableLoad publication(StagedRows staged);

  /** Starts to publish rows that were staged with the input's columns, and not converted. */
  TableLoad publication(StagedRows staged, Schema input);

  /** See {@link DatabaseWrite#notes}. */
  List<String> notes();
}
