package dev.keyway.jdbc;

import dev.keyway.testing.ScratchDatabase;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A session with no server, which notes each statement and gives it a prepared answer. */
public final class RecordedSession {
  /**
   * The statements, with each bound value in place of its question mark, after its setter's name.
   */
  public final List<String> sent = new ArrayList<>();

  public final Session session;
  private final Map<String, List<String>> answers = new LinkedHashMap<>();
  private final Map<String, SQLException> failures = new LinkedHashMap<>();

  /** Answers a call of a method, by its name. */
  private interface Methods {
    Object call(String name, Object[] arguments) throws SQLException;
  }

  /** A session in the dialect of a URL, which is never opened. */
  public RecordedSession(String url) {
    session =
        new Session(
            new ScratchDatabase(url).database(),
            fake(
                Connection.class,
                (name, arguments) ->
                    switch (name) {
                      case "prepareStatement" -> statement((String) arguments[0]);
                      case "createStatement" -> statement("");
                      case "getSchema" -> "etl";
                      case "getCatalog" -> "dw";
                      case "getMetaData" -> fake(DatabaseMetaData.class, (asked, none) -> false);
                      default -> throw new AssertionError(name);
                    }));
  }

  /**
   * Statements that contain some text get these rows, whose values are parted by bars. Others get
   * none.
   */
  public RecordedSession answer(String part, String... rows) {
    answers.put(part, List.of(rows));
    return this;
  }

  public void fail(String part, SQLException failure) {
    failures.put(part, failure);
  }

  private PreparedStatement statement(String sql) {
    List<String> values = new ArrayList<>();
    return fake(
        PreparedStatement.class,
        (name, arguments) -> {
          if (name.startsWith("set")) {
            values.add(name.substring(3) + "<" + arguments[1] + ">");
          }
          return switch (name) {
            case "executeQuery" -> {
              Iterator<String> next = values.iterator();
              yield result(
                  send(
                      Pattern.compile("\\?")
                          .matcher(sql)
                          .replaceAll(mark -> Matcher.quoteReplacement(next.next()))));
            }
            case "execute" -> !send((String) arguments[0]).isEmpty();
            case "getUpdateCount" -> -1;
            default -> false;
          };
        });
  }

  private List<String> send(String sql) throws SQLException {
    sent.add(sql);
    for (Map.Entry<String, SQLException> failure : failures.entrySet()) {
      if (sql.contains(failure.getKey())) {
        throw failure.getValue();
      }
    }
    return answers.keySet().stream()
        .filter(sql::contains)
        .findFirst()
        .map(answers::get)
        .orElse(List.of());
  }

  private static ResultSet result(List<String> rows) {
    int[] row = {-1};
    int width = rows.isEmpty() ? 0 : rows.get(0).split("\\|", -1).length;
    return fake(
        ResultSet.class,
        (name, arguments) ->
            switch (name) {
              case "getMetaData" -> fake(ResultSetMetaData.class, (asked, none) -> width);
              case "next" -> ++row[0] < rows.size();
              case "getString" -> rows.get(row[0]).split("\\|", -1)[(int) arguments[0] - 1];
              default -> false;
            });
  }

  private static <T> T fake(Class<T> type, Methods methods) {
    return type.cast(
        Proxy.newProxyInstance(
            RecordedSession.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> methods.call(method.getName(), arguments)));
  }
}
