package dev.keyway.jdbc.write;

import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.spill.Batches;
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
  TableLoad publication(List<Part> parts);

  /** Starts to publish so many rows of the input, which no sink has converted. */
  TableLoad publication(Batches input, long count);
}
