package dev.keyway.jdbc.write;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Schema;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import it.unimi.dsi.fastutil.ints.IntList;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The table's columns that a write does not fill, and the input's that it does not use. */
public final class UnmappedColumns {
  private final Table table;
  private final TableSettings settings;
  private final ColumnMapping mapping;
  private final Schema input;
  private final List<String> unused;

  /**
   * Finds them.
   *
   * @param isRead whether some other setting uses a column of the input
   */
  public UnmappedColumns(
      Table table,
      TableSettings settings,
      ColumnMapping mapping,
      Schema input,
      IntPredicate isRead) {
    this.table = table;
    this.settings = settings;
    this.mapping = mapping;
    this.input = input;
    IntList mapped = IntList.of(mapping.inputs());
    unused =
        Arrays.stream(input.all())
            .filter(column -> !mapped.contains(column) && !isRead.test(column))
            .mapToObj(input::name)
            .toList();
  }

  /** Refuses a table in whose new rows some column would be forgotten. */
  public void requireValues(Session session) throws SQLException {
    for (SqlColumn column : table.columns()) {
      if (mapping.fills(column)
          || column.fill() != SqlColumn.Fill.NOTHING
          || (column.nullable() && isNamed(column))) {
        continue;
      }
      // A view does not tell which of its columns its table fills.
      boolean isView = session.dialect().catalog(session).isView(table.name());
      if (isView && mapping.defaulted().contains(column)) {
        continue;
      }
      String otherwise =
          isView
              ? ", or leave it to the view's table with on_insert: {%s: DEFAULT}"
              : column.nullable() ? ", or leave it NULL with columns: {%s: null}" : "";
      throw KeywayException.invalid(
          "the column %s of %s gets no value%s; map one with columns: {%s: NAME}%s. %s"
              .formatted(
                  KeywayException.quote(column.name()),
                  table.name().name(),
                  isView ? "" : " and has no default",
                  column.name(),
                  otherwise.formatted(column.name()),
                  Names.suggest(column.name(), input.names())));
    }
  }

  /** Whether a stamp names a column, which shows that it was not forgotten. */
  private boolean isNamed(SqlColumn column) {
    return mapping.onUpdate().containsKey(column) || mapping.defaulted().contains(column);
  }

  /** The columns that could take a value, and that no setting names. */
  private Stream<SqlColumn> unfilled() {
    return table.columns().stream()
        .filter(
            column ->
                column.fill() == SqlColumn.Fill.DEFAULT || column.fill() == SqlColumn.Fill.NOTHING)
        .filter(column -> !mapping.fills(column) && !isNamed(column));
  }

  /** Refuses a column that gets no value beside an unused one with nearly its name. */
  public void refuseMisspellings() {
    for (SqlColumn column : unfilled().toList()) {
      for (String name : unused) {
        if (Names.areNear(name, column.name())
            && table.schema().names().stream().noneMatch(name::equalsIgnoreCase)) {
          throw KeywayException.invalid(
              "the column %s of %s gets no value, while the input's %s goes unused; map it with columns: {%s: %s}, or if they are unrelated, drop it with a select step"
                  .formatted(
                      KeywayException.quote(column.name()),
                      table.name().name(),
                      KeywayException.quote(name),
                      column.name(),
                      KeywayException.printable(name)));
        }
      }
    }
  }

  /**
   * Names the columns of both kinds.
   *
   * @param carried those that a history copies from one version to the next
   */
  public List<String> notes(Set<SqlColumn> carried) {
    List<String> notes = new ArrayList<>();
    note("ignored input columns", unused.stream(), notes);
    if (settings.mode().inserts()) {
      note(
          "columns left to their defaults",
          unfilled().filter(column -> !carried.contains(column)).map(SqlColumn::name),
          notes);
    }
    note(
        "columns carried over from the version before",
        carried.stream().map(SqlColumn::name),
        notes);
    return notes;
  }

  private static void note(String kind, Stream<String> columns, List<String> notes) {
    String names = columns.map(KeywayException::printable).collect(Collectors.joining(", "));
    if (!names.isEmpty()) {
      notes.add(kind + ": " + names);
    }
  }
}
