package dev.keyway.data;

import java.util.LinkedHashMap;
import java.util.Map;

/** Some rows with their columns' names, from which variables take their values. */
public record Rows(Schema schema, Batch batch) {
  /**
   * The values of one row.
   *
   * @param columns each variable's column, by its name or by its number from 1
   */
  public Map<String, Value> variables(int row, Map<String, String> columns) {
    Map<String, Value> values = new LinkedHashMap<>();
    columns.forEach(
        (variable, column) -> {
          int at = position(variable, column);
          values.put(variable, new Value(schema.type(at), batch.column(at).get(row)));
        });
    return values;
  }

  private int position(String variable, String column) {
    int at =
        column.matches("\\d{1,9}")
            ? Integer.parseInt(column) - 1
            : Names.indexOf(column, schema.names());
    if (at < 0 || at >= schema.size()) {
      throw KeywayException.failed(
          "set: the result has no column %s for %s. %s"
              .formatted(
                  KeywayException.quote(column), variable, Names.suggest(column, schema.names())));
    }
    return at;
  }
}
