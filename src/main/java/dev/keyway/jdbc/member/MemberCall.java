package dev.keyway.jdbc.member;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.read.KeySearch;
import dev.keyway.jdbc.sql.BoundColumns;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.sql.Values;
import dev.keyway.match.MatchRule;
import java.io.Serializable;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Adds members by a user's statement, once each. What it gives back is not used, because the
 * members are read from the reference afterwards.
 *
 * @param sql has a NULL of the right type where a row's value goes
 */
record MemberCall(Sql sql, List<Argument> arguments) implements MemberWriter {

  /**
   * One parameter.
   *
   * @param column among the input's columns and then the values; -1 if {@link #sql} has the value
   * @param type what a value is read as
   */
  record Argument(int column, Type type, boolean isOut) implements Serializable {}

  /**
   * A name is one of the values, a column of the input, a variable or a column of the reference.
   */
  static MemberCall plan(UserSql call, KeySearch search, MemberSettings settings) {
    MatchRule rule = search.rule();
    Schema input = rule.input();
    Schema taken = taken(rule, settings.outputs());
    Schema reference = SqlColumn.schema(search.selection().columns());
    Schema keys = input.select(rule.inputColumns());
    List<Argument> arguments = new ArrayList<>();
    Function<String, Value> lookUp =
        name -> {
          int value = settings.values().indexOf(name);
          int column = value >= 0 ? input.size() + value : input.indexOf(name);
          Schema results = taken.indexOf(name) >= 0 ? taken : reference;
          int stored = results.indexOf(name);
          Value variable =
              column < 0 && taken.indexOf(name) < 0 ? settings.variables().find(name) : null;
          if (variable != null) {
            arguments.add(new Argument(-1, variable.type(), false));
            return variable;
          }
          if (column < 0 && stored < 0) {
            List<String> known =
                Stream.of(input, settings.values(), taken)
                    .flatMap(schema -> schema.names().stream())
                    .distinct()
                    .toList();
            throw KeywayException.invalid(
                "call binds :"
                    + name
                    + ", which is no column or variable. "
                    + Names.suggest(name, known));
          }
          boolean isOut =
              column < 0 || (value < 0 && taken.indexOf(name) >= 0 && keys.indexOf(name) < 0);
          Type type =
              column < 0
                  ? results.type(stored)
                  : value >= 0 ? settings.values().type(value) : typeOf(column, rule);
          arguments.add(new Argument(column, type, isOut));
          return new Value(type, null);
        };
    return new MemberCall(
        withoutOutput(call.bind(settings.variables(), lookUp), arguments), arguments);
  }

  /** A driver adds the keyword itself to a parameter that is registered as OUT. */
  private static Sql withoutOutput(Sql call, List<Argument> arguments) {
    List<String> fragments = new ArrayList<>(call.fragments());
    for (int i = 0; i < arguments.size(); i++) {
      if (arguments.get(i).isOut()) {
        fragments.set(i + 1, fragments.get(i + 1).replaceFirst("(?i)^\\s+OUT(?:PUT)?\\b", ""));
      }
    }
    return new Sql(fragments, call.values());
  }

  /** The taken columns, under the reference's names and the lookup's. */
  private static Schema taken(MatchRule rule, List<String> outputs) {
    Schema taken = Schema.of();
    for (int i = 0; i < outputs.size(); i++) {
      Field field = rule.reference().field(rule.taken()[i]);
      taken = taken.with(field).with(new Field(outputs.get(i), field.type()));
    }
    return taken;
  }

  /** A key in text is passed as the type that it is compared as, so its file's format counts. */
  private static Type typeOf(int column, MatchRule rule) {
    Type own = rule.input().type(column);
    return rule.equalities().stream()
        .filter(equality -> equality.input() == column && own.kind() == Type.Kind.TEXT)
        .map(equality -> rule.reference().type(equality.reference()))
        .findFirst()
        .orElse(own);
  }

  @Override
  public void write(Session session, Batch rows, Batch values) throws SQLException {
    Column[] columns = new Column[arguments.size()];
    for (int i = 0; i < columns.length; i++) {
      int column = arguments.get(i).column();
      columns[i] =
          column < 0
              ? sql.values().get(i).repeat(rows.size())
              : BoundColumns.convert(
                  column < rows.width()
                      ? rows.column(column)
                      : values.column(column - rows.width()),
                  arguments.get(i).type(),
                  Rejects.FAIL);
    }
    try (PreparedStatement call = prepare(session)) {
      for (int row = 0; row < rows.size(); row++) {
        for (int i = 0; i < columns.length; i++) {
          if (call instanceof CallableStatement callable && arguments.get(i).isOut()) {
            callable.registerOutParameter(i + 1, Values.code(arguments.get(i).type()));
          }
          if (!(call instanceof CallableStatement)
              || !arguments.get(i).isOut()
              || arguments.get(i).column() >= 0) {
            session.dialect().bindArgument(call, i + 1, columns[i], row);
          }
        }
        Session.drain(call, call.execute());
      }
    }
  }

  private PreparedStatement prepare(Session session) throws SQLException {
    String text = sql.text();
    if (!session.dialect().has(DialectFeature.OUT_PARAMETERS)
        || text.matches("(?is)\\s*(insert|select|merge|with)\\s.*")) {
      return session.connection().prepareStatement(text);
    }
    return session
        .connection()
        .prepareCall(
            text.matches("(?is)\\s*call\\s.*") ? "{call " + text.strip().substring(5) + "}" : text);
  }
}
