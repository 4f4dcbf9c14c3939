package dev.keyway.file.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/** One Parquet file: typed, split by row group, and read only in the columns that are asked for. */
public final class ParquetFile implements Source {
  /** What a Parquet file begins and ends with. */
  public static final String MAGIC = "PAR1";

  private static final int LARGEST_FOOTER = 32 << 20;

  private final String path;
  private final long size;
  private final List<ParquetColumn> stored = new ArrayList<>();
  private final List<Integer> firstChunks = new ArrayList<>();
  private final List<RowGroup> groups;
  private final Schema schema;

  /** Reads the footer, and leaves the channel open. */
  public ParquetFile(String path, SeekableByteChannel channel) throws IOException {
    this.path = path;
    size = channel.size();
    try {
      FileMetaData footer = readFooter(channel);
      groups = footer.row_groups;
      findColumns(footer.schema);
      schema = ParquetTypeNotes.schema(stored, footer);
    } catch (RuntimeException undecodable) {
      throw new IOException("the file's footer is damaged", undecodable);
    }
  }

  public static Source open(String path) throws IOException {
    try (SeekableByteChannel channel = Storage.seekable(path)) {
      return new ParquetFile(path, channel);
    }
  }

  private FileMetaData readFooter(SeekableByteChannel channel) throws IOException {
    ByteBuffer tail = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN);
    if (size >= 12) {
      IOUtils.readFully(channel.position(size - 8), tail);
    }
    int length = tail.getInt(0);
    if (!new String(tail.array(), 4, 4, UTF_8).equals(MAGIC) || length < 0 || length > size - 12) {
      throw new IOException("it is not a Parquet file, or is cut short or encrypted");
    }
    if (length > LARGEST_FOOTER) {
      throw new IOException(
          "its footer is larger than the limit of 32 MB; write it with fewer row groups");
    }
    return Util.readFileMetaData(
        new BufferedInputStream(Channels.newInputStream(channel.position(size - 8 - length))));
  }

  /** The elements are a tree, flattened depth first; each leaf has a chunk in every row group. */
  private void findColumns(List<SchemaElement> elements) {
    int leaves = 0;
    long descendants = 0;
    for (SchemaElement element : elements.subList(1, elements.size())) {
      if (descendants == 0) {
        stored.add(new ParquetColumn(element));
        firstChunks.add(leaves);
      } else {
        descendants--;
      }
      descendants += element.num_children;
      leaves += element.type == null || element.num_children > 0 ? 0 : 1;
    }
    for (RowGroup group : groups) {
      if (group.columns.size() != leaves
          || group.columns.stream().anyMatch(chunk -> chunk.meta_data == null)) {
        throw new IllegalStateException("a row group lacks columns");
      }
    }
  }

  @Override
  public String name() {
    return path;
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Size estimate(int[] columns) {
    int[] readable =
        Arrays.stream(columns).filter(column -> stored.get(column).isReadable()).toArray();
    return rowGroups(readable).stream()
        .map(ParquetRows::estimate)
        .reduce(new Size(0, 0), Size::plus);
  }

  @Override
  public List<Split> splits(int[] columns, int parallelism) {
    List<Split> splits = new ArrayList<>();
    List<ParquetRows> pending = new ArrayList<>();
    long bytes = 0;
    for (ParquetRows group : rowGroups(columns)) {
      if (bytes >= Batch.BYTES) {
        splits.add(new Groups(path, List.copyOf(pending)));
        pending.clear();
        bytes = 0;
      }
      pending.add(group);
      bytes += group.estimate().bytes();
    }
    splits.add(new Groups(path, pending));
    return splits;
  }

  public List<ParquetRows> rowGroups(int[] columns) {
    List<ParquetColumn> chosen = Arrays.stream(columns).mapToObj(stored::get).toList();
    for (ParquetColumn column : chosen) {
      if (!column.isReadable()) {
        throw KeywayException.invalid(
            "the column %s of %s holds lists, maps, structs or another type that cannot be read; list the others in columns"
                .formatted(KeywayException.quote(column.name()), path));
      }
    }
    Schema selected = schema.select(columns);
    List<ParquetRows> all = new ArrayList<>();
    long firstRow = 1;
    for (RowGroup group : groups) {
      all.add(
          new ParquetRows(
              selected,
              chosen,
              Arrays.stream(columns)
                  .mapToObj(
                      column ->
                          ParquetChunk.Stored.of(
                              group.columns.get(firstChunks.get(column)).meta_data))
                  .toList(),
              firstRow,
              group.num_rows));
      firstRow += group.num_rows;
    }
    return all;
  }

  /** One row group, or several small ones. */
  private record Groups(String path, List<ParquetRows> groups) implements Split {
    @Override
    public String place() {
      return path + ", row";
    }

    @Override
    public void read(Receiver receiver) throws IOException {
      try (SeekableByteChannel channel = Storage.seekable(path)) {

        for (ParquetRows group : groups) {
          group.read(channel, receiver);
        }
      }
    }
  }
}
