package dev.keyway.file.excel;

import dev.keyway.data.BatchBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.io.Split;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a sheet below its header.
 *
 * @param all the sheet's columns, of which the first lies at {@code firstColumn}
 */
record SheetSplit(
    String path, FileSettings settings, Schema all, int[] columns, long headerRow, int firstColumn)
    implements Split {
  @Override
  public String place() {
    return path + ", row";
  }

  @Override
  public void read(Receiver receiver) throws IOException {

    BatchBuilder batch = new BatchBuilder(all.select(columns));
    SheetRow row = new SheetRow(settings);
    try (SheetReader reader = SheetReader.open(path, settings.sheet())) {
      while (reader.next(row)) {
        if (row.end() == 0 || row.number() <= headerRow) {
          continue;
        }
        String problem = problem(row);
        if (problem != null) {
          receiver.reject(path, row.number(), String.join(",", row.texts(0)), problem);
          continue;
        }
        for (int i = 0; i < columns.length; i++) {
          batch.column(i).append(row.cell(firstColumn + columns[i]));
        }
        batch.endRow(row.number());
        if (batch.isFull()) {
          receiver.accept(batch.build());
        }
      }
    }
    if (batch.size() > 0) {
      receiver.accept(batch.build());
    }
  }

  /** A cell counts against its row only where its value would be read, or else be lost. */
  private @Nullable String problem(SheetRow row) {
    for (int column : columns) {
      String problem = row.problem(firstColumn + column);
      if (problem != null) {
        return "column \"" + all.name(column) + "\": " + problem;
      }
    }
    boolean isLeft = row.first() < firstColumn;
    if (columns.length < all.size() || (!isLeft && row.end() <= firstColumn + all.size())) {
      return null;
    }
    int stray = isLeft ? row.first() : row.end() - 1;
    return "the cell %s%s holds %s, but its column has no name; name the column in the header, or clear the cell"
        .formatted(SheetRow.letters(stray), row.number(), KeywayException.quote(row.cell(stray)));
  }
}
