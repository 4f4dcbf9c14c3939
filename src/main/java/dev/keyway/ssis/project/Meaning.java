package dev.keyway.ssis.project;

import dev.keyway.ssis.expression.SsisSyntax;

/** What an SSIS variable stands for at one point of the control flow. */
public sealed interface Meaning {
  /** A parameter or variable of the pipeline. */
  record Slot(String name, Origin origin) implements Meaning {}

  /** An expression, to be written out wherever the variable is used. */
  record Formula(SsisSyntax syntax, TaskScope scope) implements Meaning {}

  /** A value from a task that does not convert, or from a loop that has ended. */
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
