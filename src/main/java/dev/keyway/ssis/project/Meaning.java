package dev.keyway.ssis.project;

import dev.keyway.ssis.expression.SsisSyntax;

/** What an SSIS variable stands for at one point of the control flow. */
public sealed interface Meaning {
  /** A parameter or variable of the pipeline. */
  record Slot(String name, Origin origin) implements Meaning {}

  /** An expression, to be written out wherever the variable is used. */
  record Formula(SsisSyntax syntax, TaskScope scope) implements Meaning {}

  /** The value that a task gave it if that task ran, and otherwise the one that it had. */
  record Choice(Condition condition, TaskScope then, TaskScope otherwise) implements Meaning {}

  /**
   * A full result set, whose query is put off until a loop goes through its rows.
   *
   * @param position how many entries had been converted when SSIS would have run the query
   */
  record Rows(TaskScope scope, String connection, String query, int position) implements Meaning {}

  /** A value that no pipeline variable holds here. Reading it puts the mark on the package. */
  record Lost(String mark) implements Meaning {}

  /** A value from a task that does not convert. */
  record Unknown() implements Meaning {}

  /** Where a slot gets its value. */
  enum Origin {
    /** A parameter whose default is the variable's stored value. */
    STORED,
    /** Any other parameter. */
    GIVEN,
    /** A statement, a count or the run itself. */
    RUN
  }
}
