package dev.keyway.expression;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.data.convert.Conversions;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.util.SerializableUtils;

/** One row with a column of every kind, for the tests of expressions. */
final class Sample {
  private static final Type UNDECLARED = Type.undeclared(TextFormat.STANDARD);
  private static final Type GERMAN = Type.undeclared(new TextFormat(',', "dd.MM.yyyy"));
  private static final List<Field> FIELDS = new ArrayList<>();
  private static final List<Column> COLUMNS = new ArrayList<>();

  static {
    add("n", Type.INT, "7");
    add("zero", Type.INT, "0");
    add("nothing", Type.INT, null);
    add("big", Type.INT, "9223372036854775807");
    add("price", Type.decimal(10, 2), "12.50");
    add("no_price", Type.decimal(10, 2), null);
    add("ratio", Type.DOUBLE, "0.1");
    add("name", Type.TEXT, "Zoë 😀 ");
    add("Item Code", Type.TEXT, "a-b-c");
    add("date", Type.DATE, "2024-01-31");
    add("at", Type.TIMESTAMP, "2024-03-10 23:59:58.123456789");
    add("time", Type.TIME, "23:30:00");
    add("flag", Type.BOOLEAN, "true");
    add("qty", UNDECLARED, "9");
    add("cap", UNDECLARED, "10");
    add("yes", UNDECLARED, "Y");
    add("betrag", GERMAN, "1.234,5");
    add("tag", GERMAN, "03.04.2024");
    for (String keyword : "day year value count floor user end from case left trim".split(" ")) {
      add(keyword, Type.INT, "1");
    }
  }

  static final Schema SCHEMA = new Schema(FIELDS);
  static final Batch ROW = Batch.of(COLUMNS.toArray(Column[]::new));
  static final Variables VARIABLES =
      Variables.NONE
          .with("least", Value.text("10"))
          .with("region", Value.text("all"))
          .with("password", Value.text("hunter2"))
          .with("run_started", new Value(Type.TIMESTAMP, LocalDateTime.of(2025, 6, 1, 8, 30)));

  private Sample() {}

  private static void add(String name, Type type, String text) {
    FIELDS.add(new Field(name, type));
    COLUMNS.add(Column.of(type, Conversions.parse(text, type)));
  }

  static Expression parse(String sql) {
    return Expression.parse(sql, SCHEMA, VARIABLES);
  }

  /** A copy that has been through Java serialization, as on a worker. */
  static <T extends Serializable> T ship(T value) {
    return SerializableUtils.clone(value);
  }
}
