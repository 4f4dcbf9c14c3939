package dev.keyway.jdbc.member;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.read.KeySearch;
import dev.keyway.jdbc.read.KeyVariants;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.match.Keys;
import dev.keyway.match.hash.KeyTable;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Refuses new members that the database holds equal to other rows while the lookup does not. The
 * user's own joins would find both.
 */
final class CollationCheck {
  private CollationCheck() {}

  /** Checks the keys of rows of the input, which the session has just added. */
  static void run(Session session, KeySearch search, Batch added) throws SQLException {
    KeyVariants.Key key = search.key();
    List<SqlColumn> columns = SqlColumn.select(search.selection().columns(), key.positions());
    if (search.searched().size() < search.rule().equalities().size()
        || columns.stream().noneMatch(SqlColumn::mayFold)) {
      return;
    }
    Keys keys = key.keys();
    KeyTable ours = new KeyTable(added.size());
    ours.add(keys.encode(search.keys(added), Rejects.FAIL));
    int width = columns.size();
    List<SqlColumn> both = Stream.concat(columns.stream(), columns.stream()).toList();
    session.read(
        pairs(session.dialect(), search, columns, added),
        both,
        batch -> {
          Batch left = batch.select(IntStream.range(0, width).toArray());
          Batch right = batch.select(IntStream.range(width, 2 * width).toArray());
          int[] one = ours.find(keys.encode(left, Rejects.FAIL));
          int[] other = ours.find(keys.encode(right, Rejects.FAIL));
          for (int row = 0; row < one.length; row++) {
            if (one[row] != other[row]) {
              List<String> names = SqlColumn.schema(columns).names();
              throw KeywayException.failed(
                  "the collation of %s holds %s and %s equal, but the lookup does not, so no member was added. Set the lookup's ignore to match it (case, accents), or give the column an exact collation."
                      .formatted(
                          search.selection().name(),
                          Keys.describe(names, left.texts(row)),
                          Keys.describe(names, right.texts(row))));
            }
          }
        });
  }

  /** One spelling of each key that has several, beside each of its spellings. */
  private static Sql pairs(
      Dialect dialect, KeySearch search, List<SqlColumn> columns, Batch added) {
    String list = dialect.list(columns);
    Batch spelled = KeyVariants.none(search.key()).all(search.keys(added));
    boolean isPlain = search.key().isFilteredByServer() && spelled.size() == added.size();
    Sql narrowed = isPlain ? search.condition(spelled) : null;
    String severalSpellings =
        columns.stream()
            .filter(SqlColumn::mayFold)
            .map(
                column ->
                    "COUNT(DISTINCT " + dialect.exactly(dialect.quote(column.name())) + ") > 1")
            .collect(Collectors.joining(" OR "));
    List<String> names = columns.stream().map(column -> dialect.quote(column.name())).toList();
    String join =
        names.stream()
            .map(
                name ->
                    (search.rule().nullsMatch()
                            ? "(g.%1$s = r.%1$s OR g.%1$s IS NULL AND r.%1$s IS NULL)"
                            : "g.%1$s = r.%1$s")
                        .formatted(name))
            .collect(Collectors.joining(" AND "));
    return Sql.of(
        "SELECT g.*, r.* FROM (",
        search.selection().select(list, narrowed),
        " GROUP BY ",
        list,
        " HAVING ",
        severalSpellings,
        ") g LEFT JOIN (",
        search.selection().select(list, null),
        ") r ON ",
        join);
  }
}
