package dev.keyway.ssis.expression;

import dev.keyway.ssis.model.DataType;
import java.util.List;

/** A parsed SSIS expression. */
public sealed interface SsisSyntax {
  /** A string, with its escapes resolved. */
  record Text(String value) implements SsisSyntax {}

  /** A number, a boolean or a NULL, already spelled as SQL. */
  record Constant(SqlExpression sql) implements SsisSyntax {}

  /** A column, by its lineage id or its name. */
  record ColumnReference(String id) implements SsisSyntax {}

  /** A variable or parameter, with or without its namespace. */
  record VariableReference(String name) implements SsisSyntax {}

  /** A prefix operator. */
  record Unary(String operator, SsisSyntax operand) implements SsisSyntax {}

  /** An infix operator. */
  record Binary(String operator, SsisSyntax left, SsisSyntax right) implements SsisSyntax {}

  /** {@code condition ? whenTrue : whenFalse}. */
  record Conditional(SsisSyntax condition, SsisSyntax whenTrue, SsisSyntax whenFalse)
      implements SsisSyntax {}

  /** {@code (DT_TYPE) operand}. */
  record Cast(DataType type, SsisSyntax operand) implements SsisSyntax {}

  /** A function, named in upper case. */
  record Call(String function, List<SsisSyntax> arguments) implements SsisSyntax {}
}
