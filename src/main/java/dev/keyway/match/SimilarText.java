package dev.keyway.match;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.match.fuzzy.FuzzyIndex;
import dev.keyway.match.fuzzy.Minimums;
import dev.keyway.match.fuzzy.SimilarGroups;
import java.util.Arrays;
import java.util.Set;

/** The columns that fuzzy matching compares, of any type, as the text that it takes. */
public final class SimilarText {
  /** The group of a row with a NULL key, or without a letter or a digit to compare. */
  public static final int NO_GROUP = FuzzyIndex.NONE;

  private static final Set<Ignore> IGNORED = Set.of(Ignore.CASE, Ignore.ACCENTS);

  /** Measured on names and addresses, with room for text that is all short words. */
  private static final int INDEX_BYTES_A_BYTE = 4;

  private SimilarText() {}

  /** Throws {@code invalid} unless these columns can be compared for similarity. */
  public static void check(Schema columns) {
    if (columns.size() > FuzzyIndex.MOST_COLUMNS) {
      throw KeywayException.invalid(
          "%s columns are compared for similarity, and the limit is %s; join some in a derive step"
              .formatted(columns.size(), FuzzyIndex.MOST_COLUMNS));
    }
    for (int i = 0; i < columns.size(); i++) {
      if (columns.type(i).kind() == Type.Kind.BYTES) {
        throw KeywayException.invalid(
            KeywayException.quote(columns.name(i))
                + " is bytes, which have no similarity; match it with =");
      }
    }
  }

  /** About the heap that it takes to index rows of so many bytes, beside the rows themselves. */
  public static long heapNeeded(long bytes) {
    return INDEX_BYTES_A_BYTE * bytes;
  }

  /**
   * Refuses, before the heap runs out, rows that cannot be held and indexed together.
   *
   * @param remedy what a user can add to divide the rows
   */
  public static void requireRoom(Batch rows, int[] similar, long heap, String remedy) {
    long needed = rows.byteSize() + heapNeeded(rows.select(similar).byteSize());
    if (needed > heap * 7 / 10) {
      throw KeywayException.failed(
          "comparing %s rows for similarity needs them in memory together, which takes about %s MB, more than the heap can spare; add %s, such as a country, or give Java more with KEYWAY_JAVA_OPTS=-Xmx..."
              .formatted(rows.size(), needed >> 20, remedy));
    }
  }

  static Column[] of(Batch batch, int[] positions) {
    Column[] columns = new Column[positions.length];
    Arrays.setAll(
        columns,
        i ->
            TextFolding.fold(
                Conversions.convert(batch.column(positions[i]), Type.TEXT, Rejects.FAIL), IGNORED));
    return columns;
  }

  /**
   * For each row, the first row of its group of duplicates, or {@link #NO_GROUP}.
   *
   * @param rows in the order that defines "first"
   * @param by what duplicates must have in common exactly
   * @param similar the positions of the columns that must be alike
   */
  public static int[] firstOfGroups(Batch rows, Keys by, int[] similar, Minimums minimums) {
    Index index = new Index(rows, by, Rejects.FAIL);
    Column[] texts = of(rows, similar);
    int[] firstRows = new int[rows.size()];
    Arrays.fill(firstRows, NO_GROUP);
    for (int key = 0; key < index.groups(); key++) {
      int[] own = Arrays.copyOfRange(index.rows(), index.start(key), index.start(key + 1));
      int[] firsts = SimilarGroups.of(texts, own, minimums);
      for (int i = 0; i < own.length; i++) {
        firstRows[own[i]] = firsts[i];
      }
    }
    return firstRows;
  }
}
