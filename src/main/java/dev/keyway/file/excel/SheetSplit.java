package dev.keyway.file.excel;

import dev.keyway.data.BatchBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.NullValues;
import dev.keyway.io.Split;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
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

  /** A row that waits until it is known to be no footer. With a problem, it has all its cells. */
  private record Pending(long number, List<@Nullable String> cells, @Nullable String problem) {}

  @Override
  public void read(Receiver receiver) throws IOException {
    BatchBuilder batch = new BatchBuilder(all.select(columns));
    SheetRow row = new SheetRow(settings);
    NullValues nulls = NullValues.of(settings);
    int footer = settings.get(FileOptions.FOOTER_ROWS);
    Deque<Pending> pending = new ArrayDeque<>();
    try (SheetReader reader =
        SheetReader.open(path, settings.find(ExcelFormat.SHEET).orElse(null))) {
      List<TotalRow> totals =
          settings.has(FileOptions.FOOTER_ROWS) ? List.of() : reader.totalRows();
      while (reader.next(row)) {
        if (row.end() == 0 || row.number() <= headerRow) {
          continue;
        }
        if (!totals.isEmpty() && totals.stream().anyMatch(total -> total.is(row, firstColumn))) {
          receiver.skip(1);
          continue;
        }
        pending.add(copy(row, nulls));
        if (pending.size() > footer) {
          deliver(pending.remove(), batch, receiver);
        }
      }
    }
    receiver.skip(pending.size());
    if (batch.size() > 0) {
      receiver.accept(batch.build());
    }
  }

  private Pending copy(SheetRow row, NullValues nulls) {
    String problem = problem(row, nulls);
    if (problem != null) {
      return new Pending(row.number(), new ArrayList<>(row.texts(0)), problem);
    }
    List<@Nullable String> cells = new ArrayList<>(columns.length);
    for (int column : columns) {
      String cell = row.cell(firstColumn + column);
      cells.add(nulls.include(cell) ? null : cell);
    }
    return new Pending(row.number(), cells, null);
  }

  private void deliver(Pending row, BatchBuilder batch, Receiver receiver) {
    String problem = row.problem();
    if (problem != null) {
      receiver.reject(path, row.number(), String.join(",", row.cells()), problem);
      return;
    }
    for (int i = 0; i < columns.length; i++) {
      batch.column(i).append(row.cells().get(i));
    }
    batch.endRow(row.number());
    if (batch.isFull()) {
      receiver.accept(batch.build());
    }
  }

  /** A cell counts against its row only where its value would be read, or else be lost. */
  private @Nullable String problem(SheetRow row, NullValues nulls) {
    for (int column : columns) {
      String cell = row.cell(firstColumn + column);
      String problem = row.problem(firstColumn + column);
      if (cell != null && nulls.include(cell)) {
        // null_values may also name an error, such as #N/A.
        problem = nulls.areNamed() ? null : NullValues.ambiguity(cell);
      }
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
