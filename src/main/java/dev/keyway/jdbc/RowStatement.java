package dev.keyway.jdbc;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.jdbc.sql.BoundColumns;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.UserSql;
import java.io.Serializable;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A user's statement that runs once a row. {@code :name} binds a column, or else a variable.
 *
 * @param sql has a NULL of the right type where a column goes
 * @param columns for each parameter its column of the input, or -1 for a variable
 * @param targets for each parameter the name and the type that it is bound as
 */
public record RowStatement(Sql sql, int[] columns, Schema targets) implements Serializable {
  /** Has the database check the statement, where its driver can do so without running it. */
  public static RowStatement plan(
      Session session, UserSql written, Schema input, Variables variables) throws SQLException {
    List<String> names = written.parameters();
    int[] columns = names.stream().mapToInt(input::indexOf).toArray();
    Sql sql =
        session
            .dialect()
            .settle(session, written.bind(variables, name -> sample(name, input, variables)));
    List<Field> targets = new ArrayList<>();
    try (PreparedStatement statement = session.prepare(sql)) {
      ParameterMetaData expected =
          session.dialect().has(DialectFeature.DESCRIBES_PARAMETERS)
              ? statement.getParameterMetaData()
              : null;
      for (int i = 0; i < columns.length; i++) {
        Type type = sql.values().get(i).type();
        if (expected != null && columns[i] >= 0 && type.kind() == Type.Kind.TEXT) {
          // Keyway reads the text, as its file spells it, so that the database guesses nothing.
          String name = expected.getParameterTypeName(i + 1).toLowerCase(Locale.ROOT);
          type =
              Type.of(session.dialect().type(expected.getParameterType(i + 1), name, 0, 0).kind());
        }
        targets.add(new Field(names.get(i), type));
      }
    }
    return new RowStatement(sql, columns, new Schema(targets));
  }

  private static Value sample(String name, Schema input, Variables variables) {
    int column = input.indexOf(name);
    Value value = column >= 0 ? new Value(input.type(column), null) : variables.find(name);
    if (value == null) {
      List<String> known =
          Stream.concat(input.names().stream(), variables.values().keySet().stream()).toList();
      throw KeywayException.invalid(
          "no column or variable :" + name + ". " + Names.suggest(name, known));
    }
    return value;
  }

  /** For each row of the input, the values of the parameters. */
  public Batch arguments(Batch input, Rejects rejects) {
    Column[] arguments = new Column[columns.length];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] =
          columns[i] < 0
              ? sql.values().get(i).repeat(input.size())
              : BoundColumns.convert(
                  input.column(columns[i]), targets.type(i), rejects.inColumn(targets.name(i)));
    }
    return input.withColumns(arguments);
  }

  public PreparedStatement prepare(Session session) throws SQLException {
    return session.connection().prepareStatement(sql.text());
  }
}
