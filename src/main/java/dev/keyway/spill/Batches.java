package dev.keyway.spill;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.io.Part;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;

/** Batches that can be gone through more than once. */
@FunctionalInterface
public interface Batches {
  /** Takes batches, and may use a database. */
  @FunctionalInterface
  interface Receiver {
    void accept(Batch batch) throws SQLException;
  }

  void forEach(Receiver receiver) throws SQLException;

  static Batches of(Batch batch) {
    return receiver -> {
      for (int from = 0; from < batch.size(); from += Batch.ROWS) {
        receiver.accept(batch.slice(from, Math.min(batch.size(), from + Batch.ROWS)));
      }
    };
  }

  /** The rows that {@link Sink#batches} staged. */
  static Batches staged(List<Part> parts, Schema schema) {
    return receiver -> {
      for (Part part : parts) {
        try (InputStream in = part.open()) {
          decode(in, schema, receiver);
        } catch (IOException e) {
          throw KeywayException.failed("cannot read the staged rows: " + Storage.explain(e), e);
        }
      }
    };
  }

  static void decode(InputStream in, Schema schema, Receiver receiver)
      throws IOException, SQLException {
    for (Batch batch = BatchCodec.read(in, schema);
        batch != null;
        batch = BatchCodec.read(in, schema)) {
      receiver.accept(batch);
    }
  }

  static long count(List<Part> parts) {
    return parts.stream().mapToLong(Part::rows).sum();
  }

  /** The same rows with their positions, counted from 0, as origins. */
  default Batches positioned() {
    return receiver -> {
      long[] start = {0};
      forEach(
          batch -> {
            receiver.accept(batch.withOrigins(row -> start[0] + row));
            start[0] += batch.size();
          });
    };
  }

  /** The rows at some positions, which become their origins. */
  default Batches at(BitSet positions) {
    return receiver ->
        positioned()
            .forEach(
                batch -> {
                  Batch chosen = batch.filter(row -> positions.get((int) batch.origin(row)));
                  if (chosen.size() > 0) {
                    receiver.accept(chosen);
                  }
                });
  }

  default Batches map(UnaryOperator<Batch> change) {
    return receiver -> forEach(batch -> receiver.accept(change.apply(batch)));
  }
}
