package dev.keyway.ssis.project;

import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.Remarks;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What an SSIS variable stands for at one point of the control flow. */
public sealed interface Meaning {
  /** A parameter or variable of the pipeline. */
  record Slot(String name, Origin origin) implements Meaning {}

  /** An expression, to be written out wherever the variable is used. */
  record Formula(SsisSyntax syntax, TaskScope scope) implements Meaning {}

  /** The value that a task gave it if that task ran, and otherwise the one that it had. */
  record Choice(Condition condition, TaskScope then, TaskScope otherwise) implements Meaning {}

  /** A value that a loop carries from pass to pass, which it does only if the slot is asked for. */
  record Carried(Supplier<Slot> slot) implements Meaning {}

  /**
   * The value after a failure, which may have come before or after any of some assignments. A slot
   * that was not reached is NULL.
   *
   * @param slots the latest first
   */
  record Latest(List<Supplier<Slot>> slots, TaskScope before) implements Meaning {}

  /**
   * A full result set or a recordset.
   *
   * @param source the settings with which {@code for_each} gets its rows
   * @param remarks what those need
   */
  record Rows(Map<String, Object> source, Remarks remarks) implements Meaning {}

  /** A variable inside its own expression. */
  record Evaluating() implements Meaning {}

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
