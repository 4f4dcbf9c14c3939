package dev.keyway.jdbc.staging;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Part;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.spill.Batches;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.List;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PDone;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Copies the parts of a manifest into a staging table, on all workers at once: by the database's
 * bulk path, or else by Beam's JdbcIO.
 */
public final class StagingLoad extends PTransform<PCollection<List<Part>>, PDone> {
  private static final long serialVersionUID = 1L;

  private final StagingTable table;
  private final Presence presence;

  /** Readies a worker's JVM for the job, until the result is closed. */
  @FunctionalInterface
  public interface Presence extends Serializable {
    Closeable begin() throws IOException;
  }

  public StagingLoad(StagingTable table, Presence presence) {
    this.table = table;
    this.presence = presence;
  }

  @Override
  public PDone expand(PCollection<List<Part>> manifest) {
    PCollection<StagingTable.Portion> portions =
        manifest
            .apply(
                "parts",
                FlatMapElements.into(TypeDescriptor.of(StagingTable.Portion.class))
                    .via(StagingTable::portions))
            .setCoder(SerializableCoder.of(StagingTable.Portion.class))
            .apply("spread", Reshuffle.viaRandomKey());
    if (table.database().dialect().loader(table.columns()).isBulk()) {
      portions.apply("bulk load", ParDo.of(new BulkLoadFn(table, presence)));
    } else {
      JdbcIoLoad.apply(portions, table, presence);
    }
    return PDone.in(manifest.getPipeline());
  }

  /**
   * Works on parts until it cannot reach the database, which the workers of a run that only writes
   * need not be able to. The launcher then finds rows missing, and loads the parts itself.
   */
  abstract static class PortionFn<T> extends DoFn<StagingTable.Portion, T> {
    private static final long serialVersionUID = 1L;

    final StagingTable table;
    private final Presence presence;
    private transient @Nullable Closeable present;
    private transient boolean hasGivenUp;

    PortionFn(StagingTable table, Presence presence) {
      this.table = table;
      this.presence = presence;
    }

    abstract void load(Batches rows, OutputReceiver<T> out) throws SQLException;

    @ProcessElement
    public void process(@Element StagingTable.Portion portion, OutputReceiver<T> out)
        throws IOException {
      try {
        if (present == null) {
          present = presence.begin();
        }
        if (!hasGivenUp) {
          load(table.rows(portion), out);
        }
      } catch (SQLException | KeywayException e) {
        hasGivenUp = true;
        LoggerFactory.getLogger(StagingLoad.class)
            .warn(
                "Cannot load the staging table {}: {}",
                table.name().name(),
                Secret.redact(String.valueOf(e.getMessage())));
      }
    }

    @Teardown
    public void tearDown() throws IOException {
      if (present != null) {
        present.close();
        present = null;
      }
    }
  }

  /** One transaction a part, so that an attempt that fails leaves none of that part. */
  private static final class BulkLoadFn extends PortionFn<Void> {
    private static final long serialVersionUID = 1L;

    BulkLoadFn(StagingTable table, Presence presence) {
      super(table, presence);
    }

    @Override
    void load(Batches rows, OutputReceiver<Void> out) throws SQLException {
      try (Session session = table.database().open()) {
        Dialect dialect = session.dialect();
        dialect.loader(table.columns()).load(session, table.name().sql(dialect), rows);
        session.commit();
      }
    }
  }
}
