package dev.keyway.jdbc.history;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.NewTable;
import dev.keyway.jdbc.write.TableSettings;
import dev.keyway.jdbc.write.TableWrite;
import java.util.Objects;
import java.util.stream.Stream;

/** Plans a write with {@code mode: history}, which keeps the versions of a dimension's members. */
public final class HistoryWrite {
  private HistoryWrite() {}

  /**
   * Checks the settings against the table. Changes nothing: a missing table is made on publishing.
   */
  public static DatabaseWrite plan(
      Database db,
      TableSettings settings,
      HistorySettings history,
      Schema input,
      Variables variables) {
    settings.checkCombination();
    if (settings.where() != null) {
      throw KeywayException.invalid(
          "where does not apply to mode: history; write to a view, or use a filter step");
    }
    return TableWrite.plan(
        db,
        settings,
        input,
        variables,
        () -> newColumns(settings, history, input, variables),
        (session, table) -> new HistoryPlan(session, table, settings, history, input, variables));
  }

  /** The input's columns and the history's own, with bounds of the effective time's type. */
  private static Schema newColumns(
      TableSettings settings, HistorySettings history, Schema input, Variables variables) {
    Schema given = NewTable.columns(settings, input);
    Schema columns =
        history.generate() == null
            ? Schema.of()
            : Schema.of(new Field(history.generate(), Type.INT));
    String effective = history.effective();
    for (Field field : given.fields()) {
      boolean isBound =
          field.name().equalsIgnoreCase(effective)
              && Stream.concat(
                      settings.key().stream(),
                      history.tracksTheRest() ? Stream.empty() : history.track().stream())
                  .noneMatch(field.name()::equalsIgnoreCase);
      columns = isBound || columns.indexOf(field.name()) >= 0 ? columns : columns.append(field);
    }
    if (effective != null) {
      String variable = history.effectiveVariable();
      Type time =
          variable != null
              ? variables.require(variable).type()
              : input.type(input.require(effective, "the input"));
      if (time.kind() == Type.Kind.TEXT) {
        throw KeywayException.invalid(
            "create cannot tell the type of valid_from and valid_to, because effective is text; declare it as a date or a timestamp");
      }
      columns =
          columns
              .with(new Field(requireNonNull(history.validFrom()), time))
              .with(new Field(requireNonNull(history.validTo()), time));
    }
    for (String flag :
        Stream.of(history.current(), history.inferred()).filter(Objects::nonNull).toList()) {
      columns = columns.with(new Field(flag, Type.BOOLEAN));
    }
    return columns;
  }
}
