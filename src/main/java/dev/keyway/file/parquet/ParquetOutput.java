package dev.keyway.file.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes Parquet. Workers encode and compress the pages, except for the columns whose stored type
 * depends on all their values: those are staged as they are, and encoded when the parts are joined.
 */
public final class ParquetOutput implements OutputFormat, Sink {
  private static final long serialVersionUID = 1L;
  private static final int BUFFER = 1 << 16;

  /** A part's first rows use no dictionary, so that small parts can share a row group. */
  private static final int PLAIN_ROWS = 8192;

  private static final int LARGEST_DICTIONARY = 2 << 20;
  private static final int ALL_DICTIONARIES = 16 << 20;

  private final Schema schema;
  private final boolean keepsEachScale;
  private final int[] deferred;

  private ParquetOutput(Schema schema, boolean keepsEachScale) {
    this.schema = schema;
    this.keepsEachScale = keepsEachScale;
    List<ParquetForm> forms = forms();
    deferred =
        IntStream.range(0, schema.size()).filter(i -> forms.get(i).dependsOnValues()).toArray();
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

  private boolean isDeferred(int column) {
    return Arrays.binarySearch(deferred, column) >= 0;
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
      forEachStaged(
          parts,
          (batch, pages) -> {
            for (int i = 0; i < deferred.length; i++) {
              forms.get(deferred[i]).observe(batch.column(i));
            }
          });
    }
    List<ParquetColumn> columns = forms.stream().map(ParquetForm::column).toList();
    ParquetJoiner joiner =
        new ParquetJoiner(columns, new BufferedOutputStream(out, BUFFER), position);
    forEachStaged(
        parts,
        (batch, pages) -> {
          for (int i = 0; i < deferred.length; i++) {
            pages[deferred[i]] = ParquetPage.encode(batch.column(i), columns.get(deferred[i]));
          }
          joiner.add(pages, batch.size());
        });
    joiner.finish(schema);
  }

  private void forEachStaged(List<Part> parts, Staged visitor) throws IOException {
    Schema unencoded = schema.select(deferred);
    for (Part part : parts) {
      try (DataInputStream in = new DataInputStream(new BufferedInputStream(part.open(), BUFFER))) {
        for (Batch batch = BatchCodec.read(in, unencoded);
            batch != null;
            batch = BatchCodec.read(in, unencoded)) {
          ParquetPage[] pages = new ParquetPage[schema.size()];
          for (int i = 0; i < pages.length; i++) {
            if (!isDeferred(i)) {
              pages[i] = ParquetPage.unstage(in);
            }
          }
          visitor.visit(batch, pages);
        }
      }
    }
  }

  private final class PartWriter implements Writer {
    private final List<ParquetColumn> columns = forms().stream().map(ParquetForm::column).toList();
    private final @Nullable ParquetDictionary[] dictionaries = new ParquetDictionary[schema.size()];
    private final DataOutputStream staged;
    private final Writer unencoded;
    private long rows;

    PartWriter(DataOutputStream staged) throws IOException {
      this.staged = staged;
      unencoded = Sink.batches().open(staged);
    }

    @Override
    public void write(Batch batch, Rejects rejects) throws IOException {
      if (batch.size() == 0) {
        return;
      }
      unencoded.write(batch.select(deferred), rejects);
      for (int i = 0; i < columns.size(); i++) {
        if (!isDeferred(i)) {
          encode(batch.column(i), i).stage(staged);
        }
      }
      staged.flush();
      if (rows < PLAIN_ROWS && rows + batch.size() >= PLAIN_ROWS) {
        startDictionaries();
      }
      rows += batch.size();
    }

    private void startDictionaries() {
      int mostBytes = Math.min(LARGEST_DICTIONARY, ALL_DICTIONARIES / dictionaries.length);
      for (int i = 0; i < dictionaries.length; i++) {
        if (schema.type(i).kind() == Type.Kind.TEXT) {
          dictionaries[i] = new ParquetDictionary(mostBytes);
        }
      }
    }

    private ParquetPage encode(Column values, int column) throws IOException {
      ParquetDictionary dictionary = dictionaries[column];
      ParquetPage page = dictionary == null ? null : dictionary.encode(values);
      if (page != null) {
        return page;
      }
      dictionaries[column] = null;
      return ParquetPage.encode(values, columns.get(column));
    }
  }

  /** Takes one staged batch: its deferred columns, and the pages of the others at their places. */
  private interface Staged {
    void visit(Batch unencoded, ParquetPage[] pages) throws IOException;
  }
}
