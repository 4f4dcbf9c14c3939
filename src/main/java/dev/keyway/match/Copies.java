package dev.keyway.match;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Origins;
import dev.keyway.data.Type;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Builds the {@link MatchResult}s of a batch whose rows may each get several candidates. */
final class Copies {
  private final Batch input;
  private final Consumer<MatchResult> consumer;
  private final IntArrayList inputRows = new IntArrayList();
  private final LongArrayList origins = new LongArrayList();
  private final IntArrayList referenceRows = new IntArrayList();
  private List<ColumnBuilder> scores = List.of();

  Copies(Batch input, Consumer<MatchResult> consumer) {
    this.input = input;
    this.consumer = consumer;
  }

  /** Adds one of a row's copies, numbered from 0. */
  void add(int row, int number, int copies, int referenceRow) {
    inputRows.add(row);
    origins.add(copies > 1 ? Origins.ofCopy(input.origin(row), number, copies) : input.origin(row));
    referenceRows.add(referenceRow);
    if (inputRows.size() == Batch.ROWS) {
      flush();
    }
  }

  /** Adds a copy for each fuzzy match of a row, or one without a match. */
  void add(int row, List<SimilarRow> matches) {
    if (matches.isEmpty()) {
      scores().forEach(ColumnBuilder::appendNull);
      add(row, 0, 1, MatchResult.MISSING);
    }
    for (int i = 0; i < matches.size(); i++) {
      SimilarRow match = matches.get(i);
      scores().get(MatchResult.SIMILARITY).appendDouble(match.similarity());
      scores().get(MatchResult.CONFIDENCE).appendDouble(match.confidence());
      add(row, i, matches.size(), match.row());
    }
  }

  private List<ColumnBuilder> scores() {
    if (scores.isEmpty()) {
      scores =
          List.of(
              new ColumnBuilder(Type.DOUBLE, input.size()),
              new ColumnBuilder(Type.DOUBLE, input.size()));
    }
    return scores;
  }

  /** Hands on the copies so far. */
  void flush() {
    if (inputRows.isEmpty()) {
      return;
    }
    Batch copies = input.gather(inputRows.elements(), inputRows.size());
    consumer.accept(
        new MatchResult(
            copies.withOrigins(origins::getLong),
            referenceRows.toIntArray(),
            scores.stream().map(ColumnBuilder::build).toArray(Column[]::new)));
    inputRows.clear();
    origins.clear();
    referenceRows.clear();
    scores = List.of();
  }
}
