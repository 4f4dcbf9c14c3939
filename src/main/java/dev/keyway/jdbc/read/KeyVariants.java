package dev.keyway.jdbc.read;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Selection;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Values;
import dev.keyway.match.Comparison;
import dev.keyway.match.Index;
import dev.keyway.match.Keys;
import dev.keyway.match.hash.KeyTable;
import dev.keyway.spill.HeapBudget;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a table spells keys. A database finds only the spelling that it is asked for, while Keyway
 * holds many equal: with trailing spaces, in decomposed Unicode, in another case if that is
 * ignored, or {@code 007} beside the number 7. Each key has one usual spelling, and one scan of the
 * key columns finds all the others.
 */
public final class KeyVariants {

  private static final int INDEX_BYTES_A_ROW = 48;

  private final Key key;
  private final Batch unusual;
  private final Index index;

  /**
   * The key columns of a selection, and how they compare.
   *
   * @param positions where they are in the selection
   */
  public record Key(
      Selection selection, int[] positions, List<Comparison> comparisons, boolean nullsMatch)
      implements Serializable {
    /** The columns as the database holds them. */
    public List<SqlColumn> stored() {
      return SqlColumn.select(selection.columns(), positions).stream()
          .map(SqlColumn::asStored)
          .toList();
    }

    /** The encoding of a batch that holds just these columns. */
    public Keys keys() {
      Schema schema = SqlColumn.schema(stored());
      return new Keys(schema.fields(), schema.all(), comparisons, nullsMatch);
    }

    /** Whether a key can have more than one spelling. */
    boolean hasText() {
      return stored().stream().anyMatch(column -> column.type().isText());
    }

    /** Whether the database can pick out the few values that may be spelled unusually. */
    public boolean isFilteredByServer() {
      List<SqlColumn> stored = stored();
      return IntStream.range(0, positions.length)
          .allMatch(
              i ->
                  !stored.get(i).type().isText()
                      || comparisons.get(i).equals(Comparison.of(Type.TEXT)));
    }

    /**
     * Keys in their usual spelling and the columns' types.
     *
     * @param misfits gets the rows whose key the columns cannot hold in that spelling
     */
    public Batch usual(Batch keys, BitSet misfits) {
      List<SqlColumn> stored = stored();
      Column[] columns = new Column[positions.length];
      for (int i = 0; i < columns.length; i++) {
        Column prepared = comparisons.get(i).prepare(keys.column(i), Rejects.FAIL);
        Column spelled =
            stored.get(i).type().isText()
                ? spell(prepared, selection.columns().get(positions[i]).type().kind())
                : prepared;
        columns[i] =
            ColumnCoercion.fit(spelled, stored.get(i).type(), (row, problem) -> misfits.set(row));
      }
      return keys.withColumns(columns);
    }

    private static Column spell(Column values, Type.Kind declared) {
      Type.Kind kind = values.type().kind();
      if (kind != Type.Kind.DECIMAL && !kind.isDated()) {
        return Conversions.convert(values, Type.TEXT, Rejects.FAIL);
      }
      ColumnBuilder out = new ColumnBuilder(Type.TEXT, values.size());
      for (int row = 0; row < values.size(); row++) {
        String text = Values.spell(values, row);
        if (text != null && kind == Type.Kind.DECIMAL && values.scale(row) != 0) {
          text = values.getDecimal(row).stripTrailingZeros().toPlainString();
        } else if (text != null && (declared == Type.Kind.DATE || declared == Type.Kind.TEXT)) {
          text = text.replace(" 00:00:00", text.endsWith(":00") ? "" : " 00:00:00");
        }
        out.append(text);
      }
      return out.build();
    }
  }

  private KeyVariants(Key key, Batch unusual) {
    this.key = key;
    this.unusual = unusual;
    index = new Index(unusual, key.keys(), Rejects.FAIL);
  }

  /** For a table that is taken to have only usual spellings. */
  public static KeyVariants none(Key key) {
    return new KeyVariants(key, new BatchBuilder(SqlColumn.schema(key.stored())).build());
  }

  /**
   * Reads the key columns, unless none of them holds text.
   *
   * @param wanted the only keys that will be asked for, or null for any
   */
  public static KeyVariants scan(Session session, Key key, @Nullable Batch wanted)
      throws SQLException {
    if (!key.hasText()) {
      return none(key);
    }
    Keys keys = key.keys();
    Rejects unreadable =
        (row, problem) -> Rejects.FAIL.reject(row, key.selection().name() + ", " + problem);
    KeyTable only = new KeyTable(wanted == null ? 0 : wanted.size());
    if (wanted != null) {
      only.add(keys.encode(wanted, Rejects.FAIL));
    }
    KeyTable seen = new KeyTable(16);
    BatchBuilder kept = new BatchBuilder(SqlColumn.schema(key.stored()));
    key.selection()
        .read(
            session,
            key.positions(),
            key.stored(),
            candidates(session.dialect(), key),
            batch -> {
              Column encoded = keys.encode(batch, unreadable);
              int[] found = wanted == null ? null : only.find(encoded);
              Batch relevant =
                  batch.filter(
                      row -> found == null ? !encoded.isNull(row) : found[row] != KeyTable.NONE);
              keepUnusual(key, relevant, seen, kept);
            });
    return new KeyVariants(key, kept.build());
  }

  private static @Nullable Sql candidates(Dialect dialect, Key key) {
    if (!key.isFilteredByServer()) {
      return null;
    }
    return Sql.join(
        " OR ",
        key.stored().stream()
            .filter(column -> column.type().isText())
            .map(column -> column.unpadded(dialect.quote(column.name())))
            .map(dialect::isUnusual)
            .toList());
  }

  private static void keepUnusual(Key key, Batch stored, KeyTable seen, BatchBuilder kept) {
    BitSet differs = new BitSet();
    Batch usual = key.usual(stored, differs);
    for (int column = 0; column < stored.width(); column++) {
      for (int row = 0; row < stored.size(); row++) {
        if (!stored.column(column).same(row, usual.column(column), row)) {
          differs.set(row);
        }
      }
    }
    Batch unusual = stored.filter(differs::get);
    int[] numbers = seen.add(Keys.encodeExactly(unusual));
    for (int row = 0; row < numbers.length; row++) {
      if (numbers[row] == kept.size()) {
        kept.appendRow(unusual, row);
      }
    }
    if (kept.byteSize() + (long) INDEX_BYTES_A_ROW * kept.size()
        > HeapBudget.KEY_VARIANTS.bytes()) {
      throw KeywayException.failed(
          "%s has more than %s keys that the database cannot find by their usual spelling, which is too many for the heap; use another strategy in a lookup, or raise -Xmx in KEYWAY_JAVA_OPTS"
              .formatted(key.selection().name(), kept.size()));
    }
  }

  /** The other spellings of some keys. Each has the position of its key as its origin. */
  public Batch others(Batch keys) {
    if (unusual.size() == 0) {
      return unusual;
    }
    BatchBuilder others = new BatchBuilder(SqlColumn.schema(key.stored()));
    int[] groups = index.find(key.keys().encode(keys, Rejects.FAIL));
    for (int row = 0; row < groups.length; row++) {
      int group = groups[row];
      for (int at = group == KeyTable.NONE ? 0 : index.start(group);
          group != KeyTable.NONE && at < index.start(group + 1);
          at++) {
        for (int column = 0; column < unusual.width(); column++) {
          others.column(column).appendFrom(unusual.column(column), index.row(at));
        }
        others.endRow(row);
      }
    }
    return others.build();
  }

  /** Every spelling that the table may have of some keys, in the columns' types. */
  public Batch all(Batch keys) {
    BitSet misfits = new BitSet();
    Batch usual = key.usual(keys, misfits).filter(row -> !misfits.get(row));
    Batch others = others(keys);
    if (others.size() == 0) {
      return usual;
    }
    BatchBuilder all =
        new BatchBuilder(SqlColumn.schema(key.stored()), usual.size() + others.size());
    all.appendAll(usual);
    all.appendAll(others);
    return all.build();
  }
}
