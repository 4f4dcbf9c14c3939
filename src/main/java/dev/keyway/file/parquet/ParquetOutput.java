package dev.keyway.file.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes Parquet. Workers encode and compress whole row groups, but leave two things to the
 * launcher: the columns whose stored type depends on all their values, and parts too small for a
 * row group of their own.
 */
public final class ParquetOutput implements OutputFormat, Sink {
  private static final long serialVersionUID = 1L;
  private static final int BUFFER = 1 << 16;

  private static final int SMALL_PART_ROWS = 8192;
  private static final int SMALL_PART_BYTES = 4 << 20;

  /** What a part holds, each after its ordinal. */
  private enum Staged {
    /** A batch of a small part, with all its columns. */
    ROWS,
    /** The deferred columns of a batch of the row group that is under way. */
    DEFERRED,
    /** The chunks of the other columns, which end that group. */
    GROUP
  }

  private final Schema schema;
  private final boolean keepsEachScale;
  private final int[] deferred;
  private final int[] encoded;

  private ParquetOutput(Schema schema, boolean keepsEachScale) {
    this.schema = schema;
    this.keepsEachScale = keepsEachScale;
    List<ParquetForm> forms = forms();
    deferred =
        IntStream.range(0, schema.size()).filter(i -> forms.get(i).dependsOnValues()).toArray();
    encoded =
        IntStream.range(0, schema.size()).filter(i -> !forms.get(i).dependsOnValues()).toArray();
  }

  /** For a file that other tools read too: text is just text, and a decimal has one scale. */
  public static OutputFormat of(Schema schema) {
    return new ParquetOutput(
        new Schema(
            schema.fields().stream()
                .map(
                    field ->
                        field.type().isUndeclared() ? new Field(field.name(), Type.TEXT) : field)
                .toList()),
        false);
  }

  /** For a copy that reads back with exactly this schema and these values. */
  public static ParquetOutput exact(Schema schema) {
    return new ParquetOutput(schema, true);
  }

  private List<ParquetForm> forms() {
    return schema.fields().stream().map(field -> new ParquetForm(field, keepsEachScale)).toList();
  }

  private static List<ParquetColumn> select(List<ParquetColumn> columns, int[] positions) {
    return Arrays.stream(positions).mapToObj(columns::get).toList();
  }

  @Override
  public Sink sink() {
    return this;
  }

  @Override
  public Writer open(OutputStream out) throws IOException {
    return new PartWriter(new DataOutputStream(new BufferedOutputStream(out, BUFFER)));
  }

  @Override
  public void assemble(List<Part> parts, FileChannel target) throws IOException {
    OutputStream out = Channels.newOutputStream(target);
    out.write(ParquetFile.MAGIC.getBytes(UTF_8));
    join(parts, out, target.position());
  }

  /** Writes all that follows a file's first bytes, of which there are {@code position}. */
  public void join(List<Part> parts, OutputStream out, long position) throws IOException {
    List<ParquetForm> forms = forms();
    if (deferred.length > 0) {
      read(parts, new Observer(forms));
    }
    Assembly assembly =
        new Assembly(forms.stream().map(ParquetForm::column).toList(), out, position);
    read(parts, assembly);
    assembly.finish();
  }

  private void read(List<Part> parts, Visitor visitor) throws IOException {
    Schema ofDeferred = schema.select(deferred);
    for (Part part : parts) {
      try (DataInputStream in = new DataInputStream(new BufferedInputStream(part.open(), BUFFER))) {
        for (int kind = in.read(); kind >= 0; kind = in.read()) {
          switch (Staged.values()[kind]) {
            case ROWS -> visitor.rows(requireNonNull(BatchCodec.read(in, schema)));
            case DEFERRED -> visitor.deferred(requireNonNull(BatchCodec.read(in, ofDeferred)));
            case GROUP -> {
              EncodedChunk[] chunks = new EncodedChunk[schema.size()];
              for (int column : encoded) {
                chunks[column] = EncodedChunk.unstage(in);
              }
              visitor.group(chunks, in.readLong());
            }
          }
        }
      }
    }
  }

  /** Takes what is {@link Staged}. */
  private interface Visitor {
    void rows(Batch batch) throws IOException;

    void deferred(Batch batch) throws IOException;

    /** The deferred columns' places are empty. */
    default void group(EncodedChunk[] chunks, long rows) throws IOException {}
  }

  /** Shows the deferred columns' values to their forms. */
  private final class Observer implements Visitor {
    private final List<ParquetForm> forms;

    Observer(List<ParquetForm> forms) {
      this.forms = forms;
    }

    @Override
    public void rows(Batch batch) {
      deferred(batch.select(deferred));
    }

    @Override
    public void deferred(Batch batch) {
      for (int i = 0; i < deferred.length; i++) {
        forms.get(deferred[i]).observe(batch.column(i));
      }
    }
  }

  /** Encodes what the workers left, and writes the row groups in the parts' order. */
  private final class Assembly implements Visitor {
    private final List<ParquetColumn> columns;
    private final ParquetJoiner joiner;
    private @Nullable RowGroupWriter ofSmallParts;
    private RowGroupWriter ofDeferred;

    Assembly(List<ParquetColumn> columns, OutputStream out, long position) {
      this.columns = columns;
      joiner = new ParquetJoiner(columns, new BufferedOutputStream(out, BUFFER), position);
      ofDeferred = new RowGroupWriter(select(columns, deferred));
    }

    @Override
    public void rows(Batch batch) throws IOException {
      if (ofSmallParts == null) {
        ofSmallParts = new RowGroupWriter(columns);
      }
      ofSmallParts.write(batch);
      if (ofSmallParts.isFull()) {
        endSmallParts();
      }
    }

    private void endSmallParts() throws IOException {
      if (ofSmallParts != null) {
        joiner.add(ofSmallParts.finish(), ofSmallParts.rows());
        ofSmallParts = null;
      }
    }

    @Override
    public void deferred(Batch batch) throws IOException {
      ofDeferred.write(batch);
    }

    @Override
    public void group(EncodedChunk[] chunks, long rows) throws IOException {
      endSmallParts();
      List<EncodedChunk> late = ofDeferred.finish();
      for (int i = 0; i < deferred.length; i++) {
        chunks[deferred[i]] = late.get(i);
      }
      joiner.add(List.of(chunks), rows);
      ofDeferred = new RowGroupWriter(select(columns, deferred));
    }

    void finish() throws IOException {
      endSmallParts();
      joiner.finish(schema);
    }
  }

  private final class PartWriter implements Writer {
    private final List<ParquetColumn> columns =
        select(forms().stream().map(ParquetForm::column).toList(), encoded);
    private final DataOutputStream staged;
    private final ByteBuilder buffer = new ByteBuilder(0);

    /** The first rows, until the part is known not to be small. */
    private final List<byte[]> held = new ArrayList<>();

    private long rows;
    private long bytes;
    private @Nullable RowGroupWriter group;

    PartWriter(DataOutputStream staged) {
      this.staged = staged;
    }

    @Override
    public void write(Batch batch, Rejects rejects) throws IOException {
      if (batch.size() == 0) {
        return;
      }
      rows += batch.size();
      bytes += batch.byteSize();
      if (rows < SMALL_PART_ROWS && bytes < SMALL_PART_BYTES) {
        // A copy, since a batch can point into a far larger buffer.
        BatchCodec.encode(batch, buffer);
        held.add(buffer.toArray());
        buffer.resize(0);
        return;
      }
      for (byte[] first : held) {
        encode(requireNonNull(BatchCodec.read(new ByteArrayInputStream(first), schema)));
      }
      held.clear();
      encode(batch);
    }

    private void encode(Batch batch) throws IOException {
      if (deferred.length > 0) {
        staged.write(Staged.DEFERRED.ordinal());
        BatchCodec.encode(batch.select(deferred), buffer);
        buffer.drainTo(staged);
      }
      if (group == null) {
        group = new RowGroupWriter(columns);
      }
      group.write(batch.select(encoded));
      if (group.isFull()) {
        endGroup();
      }
    }

    private void endGroup() throws IOException {
      if (group != null) {
        staged.write(Staged.GROUP.ordinal());
        for (EncodedChunk chunk : group.finish()) {
          chunk.stage(staged);
        }
        staged.writeLong(group.rows());
        group = null;
      }
    }

    @Override
    public void finish() throws IOException {
      for (byte[] batch : held) {
        staged.write(Staged.ROWS.ordinal());
        staged.write(batch);
      }
      endGroup();
      staged.flush();
    }
  }
}
