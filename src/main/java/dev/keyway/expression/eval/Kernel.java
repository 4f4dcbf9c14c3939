package dev.keyway.expression.eval;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import java.time.DateTimeException;
import java.util.List;
import java.util.StringJoiner;

/** Computes one row of a function. */
@FunctionalInterface
public interface Kernel {
  /** The most text that one function may make for one batch. */
  int MOST_BYTES = 128 << 20;

  /** Appends exactly one value, or appends none and throws {@link RowFailure}. */
  void append(Column[] in, int row, ColumnBuilder out);

  /** A function that is NULL wherever an operand is; the kernel sees no NULL. */
  static Node strict(String name, Type type, List<Node> operands, Kernel kernel) {
    return Node.of(type, operands, rows -> run(name, type, operands, kernel, rows, true));
  }

  /** A function whose kernel handles NULL itself. */
  static Node lenient(String name, Type type, List<Node> operands, Kernel kernel) {
    return Node.of(type, operands, rows -> run(name, type, operands, kernel, rows, false));
  }

  private static Column run(
      String name,
      Type type,
      List<Node> operands,
      Kernel kernel,
      SelectedRows rows,
      boolean isStrict) {
    Column[] in = rows.evaluate(operands);
    int size = rows.size();
    boolean[] skipped = new boolean[size];
    for (Column column : in) {
      for (int row = 0; isStrict && column.mayHaveNulls() && row < size; row++) {
        skipped[row] |= column.isNull(row);
      }
    }
    ColumnBuilder out = new ColumnBuilder(type, size);
    for (int row = 0; row < size; row++) {
      if (skipped[row]) {
        out.appendNull();
        continue;
      }
      int bytesBefore = out.bytes().size();
      try {
        kernel.append(in, row, out);
      } catch (RowFailure | ArithmeticException | DateTimeException e) {
        out.bytes().resize(bytesBefore);
        out.appendNull();
        String reason = e instanceof RowFailure ? e.getMessage() : outOfRange(type);
        rows.reject(row, "cannot compute " + describe(name, in, row) + ": " + reason);
      }
      if (out.bytes().size() > MOST_BYTES) {
        throw KeywayException.failed(
            name + " makes more than 128 MB of text for one batch of rows");
      }
    }
    return out.build();
  }

  private static String outOfRange(Type type) {
    return type.kind() == Type.Kind.INT
        ? "the result overflows a 64-bit int; CAST a value to DECIMAL first"
        : "the result is out of the range of a " + type;
  }

  private static String describe(String name, Column[] in, int row) {
    boolean isInfix = name.length() <= 2 && !Character.isLetter(name.charAt(0)) && in.length > 1;
    StringJoiner text =
        isInfix ? new StringJoiner(" " + name + " ") : new StringJoiner(", ", name + "(", ")");
    for (Column column : in) {
      String quoted = KeywayException.quote(column.text(row));
      text.add(column.type().kind().isNumber() ? quoted.replace("\"", "") : quoted);
    }
    return text.toString();
  }
}
