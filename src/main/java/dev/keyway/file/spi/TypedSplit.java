package dev.keyway.file.spi;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import java.io.File;
import java.io.IOException;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/**
 * Gives a file's rows their declared types, and rejects those with a value that does not fit.
 *
 * @param sources for each column, its position in the stored batches, {@link #ABSENT} or {@link
 *     #FILE_NAME}
 */
public record TypedSplit(Split stored, String file, Schema schema, int[] sources) implements Split {
  /** A column that this file lacks, which is NULL. */
  static final int ABSENT = -1;

  /** The column that holds the file's name. */
  public static final int FILE_NAME = -2;

  @Override
  public String place() {
    return stored.place();
  }

  @Override
  public void read(Receiver receiver) {
    try {
      stored.read(
          new Receiver() {
            @Override
            public void accept(Batch batch) {
              accept(
                  batch,
                  row ->
                      batch.texts(row).stream()
                          .map(text -> text == null ? "" : text)
                          .collect(Collectors.joining(",")));
            }

            @Override
            public void accept(Batch batch, IntFunction<String> raw) {
              convert(batch, raw, receiver);
            }

            @Override
            public void reject(String name, long line, String raw, String problem) {
              receiver.reject(name, line, raw, problem);
            }

            @Override
            public void skip(long rows) {
              receiver.skip(rows);
            }
          });
    } catch (IOException e) {
      throw KeywayException.failed(Storage.cannotRead(file, e), e);
    }
  }

  private void convert(Batch batch, IntFunction<String> raw, Receiver receiver) {
    BadRows rejects = new BadRows();
    Column[] columns = new Column[schema.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] =
          switch (sources[i]) {
            case ABSENT -> Column.constant(schema.type(i), null, batch.size());
            case FILE_NAME -> Column.constant(Type.TEXT, new File(file).getName(), batch.size());
            default ->
                Conversions.convert(
                    batch.column(sources[i]), schema.type(i), rejects.inColumn(schema.name(i)));
          };
    }
    rejects.deliver(file, batch.withColumns(columns), raw, receiver);
  }
}
