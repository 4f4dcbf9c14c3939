package dev.keyway.jdbc.read;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Selection;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.match.Condition;
import dev.keyway.match.MatchRule;
import dev.keyway.match.hash.KeyTable;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a reference that have certain keys by Keyway's rule. SQL narrows the rows down
 * by the key columns that it can search, and {@link Keys} decides.
 *
 * @param columns the positions in the selection of the rule's reference columns
 * @param searched the equalities that SQL can search for
 * @param indexed false if it is known that no index helps
 */
public record KeySearch(
    Selection selection, int[] columns, MatchRule rule, List<Condition> searched, boolean indexed)
    implements Serializable {
  /** Within every database's limits on a list, on parameters and on the depth of a condition. */
  private static final int VALUES_A_QUERY = 1000;

  /** With no index, more keys than these are quicker to find by reading every row. */
  private static final int MOST_KEYS_WITHOUT_INDEX = 32;

  static KeySearch plan(Selection selection, int[] columns, MatchRule rule) {
    Function<Condition, SqlColumn> column =
        equality -> selection.columns().get(columns[equality.reference()]);
    List<Condition> searched =
        rule.equalities().stream()
            .filter(
                equality -> selection.filterable() && isSearchable(column.apply(equality).type()))
            .toList();
    Table table = selection.table();
    List<String> names = searched.stream().map(column).map(SqlColumn::name).toList();
    boolean indexed =
        table == null
            || selection.database().dialect().has(DialectFeature.ARRAYS)
            || selection
                .database()
                .plan(
                    "read " + selection.name(),
                    session -> session.dialect().catalog(session).isIndexed(table, names));
    return new KeySearch(selection, columns, rule, searched, indexed);
  }

  private static boolean isSearchable(SqlType type) {
    return switch (type.form()) {
      case PLAIN, PADDED, UNSIGNED, SPELLED -> true;
      case FLOATING -> type.type().precision() > 0 && type.type().scale() == 0;
      case SINGLE, OPAQUE, UNSUPPORTED -> false;
    };
  }

  public KeyVariants.Key key() {
    return new KeyVariants.Key(
        selection,
        searched.stream().mapToInt(equality -> columns[equality.reference()]).toArray(),
        searched.stream().map(Condition::comparison).toList(),
        rule.nullsMatch());
  }

  /** The values to search for, of rows of the input. */
  public Batch keys(Batch input) {
    return input.select(searched.stream().mapToInt(Condition::input).toArray());
  }

  /** Whether so many keys are found by reading every row, which needs no {@link KeyVariants}. */
  public boolean readsAll(int keys) {
    return searched.isEmpty() || (!indexed && keys > MOST_KEYS_WITHOUT_INDEX);
  }

  /** The condition for the spellings of some keys, or null if they are too many for one query. */
  public @Nullable Sql condition(Batch spelled) {
    Dialect dialect = selection.database().dialect();
    boolean fits =
        dialect.has(DialectFeature.ARRAYS) || spelled.size() * spelled.width() <= VALUES_A_QUERY;
    return fits ? dialect.among(key().stored(), spelled) : null;
  }

  /**
   * The rows with the keys of some rows of the input, each once. Those of one key keep the
   * database's order.
   *
   * @param input has distinct keys
   * @param isExact whether rows with other keys must be left out
   */
  public Batch find(Session session, Batch input, KeyVariants spellings, boolean isExact)
      throws SQLException {
    BatchBuilder found = new BatchBuilder(rule.reference(), input.size());
    if (readsAll(input.size())) {
      selection.read(session, columns, null, only(input, found));
    } else {
      search(session, input, spellings, isExact, found);
    }
    Batch rows = found.build();
    return rows.width() == 0 ? rows : Batch.of(rows.columns());
  }

  private void search(
      Session session, Batch input, KeyVariants spellings, boolean isExact, BatchBuilder found)
      throws SQLException {
    boolean isTooMany =
        !session.dialect().has(DialectFeature.ARRAYS)
            && input.size() * searched.size() > VALUES_A_QUERY;
    Batch spelled = isTooMany ? input : spellings.all(keys(input));
    if (spelled.size() == 0) {
      return;
    }
    Sql condition = isTooMany ? null : condition(spelled);
    if (condition == null && input.size() > 1) {
      // A collation may give one row for keys of both halves, so each keeps only its own.
      search(session, input.slice(0, input.size() / 2), spellings, true, found);
      search(session, input.slice(input.size() / 2, input.size()), spellings, true, found);
    } else {
      boolean mayBeMany = condition == null || searched.size() < rule.equalities().size();
      selection.read(
          session,
          columns,
          condition,
          isExact || mayBeMany ? only(input, found) : found::appendAll);
    }
  }

  private Consumer<Batch> only(Batch input, BatchBuilder found) {
    KeyTable wanted = new KeyTable(input.size());
    wanted.add(rule.inputKeys().encode(input, Rejects.FAIL));
    return batch -> {
      int[] numbers = wanted.find(encode(batch));
      found.appendAll(batch.filter(row -> numbers[row] != KeyTable.NONE));
    };
  }

  /** The keys of rows of the reference. */
  public Column encode(Batch reference) {
    return rule.referenceKeys()
        .encode(
            reference,
            (row, problem) -> Rejects.FAIL.reject(row, selection.name() + ", " + problem));
  }
}
