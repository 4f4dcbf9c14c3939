package dev.keyway.file.json;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.file.spi.NativeSpelling;
import dev.keyway.file.spi.NullValues;
import dev.keyway.file.text.RecordReader;
import dev.keyway.io.Split;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A range of a JSON Lines file, with the values of some keys as text. An absent key is NULL. Its
 * batches point into the bytes as they were read.
 */
record JsonLinesSplit(JsonRange range, Schema schema, TextFormat format, NullValues nullValues)
    implements Split {
  private static final int MOST_VALUES = 1 << 18;
  private static final int ABSENT = -1;

  @Override
  public String place() {
    return range.place();
  }

  @Override
  public void read(Receiver receiver) throws IOException {
    try (JsonLines lines = new JsonLines(range)) {
      Rows rows = new Rows(lines, schema, format, nullValues);
      while (lines.fill()) {
        boolean isFull;
        do {
          isFull = readBatch(lines, rows, receiver);
          rows.drain(receiver);
        } while (isFull);
      }
    }
  }

  /** Reads rows of the current buffer, and returns whether it may hold more. */
  private boolean readBatch(JsonLines lines, Rows rows, Receiver receiver) {
    while (!rows.isFull() && lines.next()) {
      String problem = lines.problem() == null ? rows.add() : lines.problem();
      if (problem != null) {
        receiver.reject(range.file().path(), lines.number(), lines.raw(), problem);
      }
    }
    return rows.isFull();
  }

  /** The rows of one buffer that are not yet handed on. */
  private static final class Rows {
    private final JsonLines lines;
    private final JsonMembers members;
    private final Schema schema;
    private final NativeSpelling spelling;
    private final @Nullable NullValues nullValues;

    /** The first column of each name, and that of each column's name. */
    private final Map<String, Integer> positions = new HashMap<>();

    private final int[] firstOfName;

    /** For each such column, which member holds it in a line of the current shape. */
    private final int[] sources;

    private long shape = -1;
    private @Nullable String repeatedKey;
    private final long[][] spans;
    private final boolean[][] nulls;
    private final long[] numbers;
    private final long[] records;
    private int size;

    Rows(JsonLines lines, Schema schema, TextFormat format, NullValues nullValues) {
      this.nullValues = nullValues.spellings().isEmpty() ? null : nullValues;
      this.lines = lines;
      this.schema = schema;
      members = lines.members();
      int width = schema.size();
      spelling = new NativeSpelling(format);
      firstOfName = new int[width];
      Arrays.setAll(firstOfName, i -> positions.computeIfAbsent(schema.name(i), name -> i));
      sources = new int[width];
      int capacity = Math.min(Batch.ROWS, MOST_VALUES / (width + 1) + 1);
      spans = new long[width][capacity];
      nulls = new boolean[width][capacity];
      numbers = new long[capacity];
      records = new long[capacity];
    }

    boolean isFull() {
      return size == numbers.length;
    }

    /** Adds the line's values, or returns what is wrong with them. */
    @Nullable String add() {
      if (shape != members.shape()) {
        findSources();
      }
      if (repeatedKey != null) {
        return "the key " + KeywayException.quote(repeatedKey) + " appears twice; remove one";
      }
      for (int i = 0; i < sources.length; i++) {
        int member = sources[firstOfName[i]];
        int kind = member == ABSENT ? JsonMembers.NULL : members.kind(member);
        if (kind == JsonMembers.HALF_CHARACTER) {
          return "the value of "
              + KeywayException.quote(members.key(member))
              + " escapes only half of a character; mend its \\u escape";
        }
        boolean isNull =
            kind == JsonMembers.NULL
                || (nullValues != null && nullValues.include(lines.text(members.span(member))));
        nulls[i][size] = isNull;
        spans[i][size] = isNull ? 0 : spell(members.span(member), kind);
      }
      records[size] = lines.span();
      numbers[size++] = lines.number();
      return null;
    }

    private long spell(long span, int kind) {
      return spelling.changesNumbers() && (kind & JsonMembers.ANY_NUMBER) != 0
          ? lines.respell(spelling.number(lines.text(span)))
          : span;
    }

    private void findSources() {
      shape = members.shape();
      repeatedKey = null;
      Arrays.fill(sources, ABSENT);
      for (int member = 0; member < members.size() && repeatedKey == null; member++) {
        Integer column = positions.get(members.key(member));
        if (column != null) {
          repeatedKey = sources[column] == ABSENT ? null : members.key(member);
          sources[column] = member;
        }
      }
    }

    void drain(Receiver receiver) {
      if (size == 0) {
        return;
      }
      byte[] bytes = lines.bytes();
      Column[] columns = new Column[spans.length];
      for (int i = 0; i < columns.length; i++) {
        columns[i] =
            Column.wrapBytes(
                schema.type(i), size, bytes, Arrays.copyOf(spans[i], size), copyIfAny(nulls[i]));
      }
      long[] written = Arrays.copyOf(records, size);
      Batch batch = new Batch(columns, Arrays.copyOf(numbers, size), size);
      size = 0;
      receiver.accept(batch, row -> RecordReader.text(bytes, written[row]));
    }

    private boolean @Nullable [] copyIfAny(boolean[] flags) {
      for (int row = 0; row < size; row++) {
        if (flags[row]) {
          return Arrays.copyOf(flags, size);
        }
      }
      return null;
    }
  }
}
