package dev.keyway.data;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A batch as bytes, for staging and shuffles within one run. It is not a storage format. */
public final class BatchCodec {
  // What is known of a column of text. A delimiter follows unless it is nothing.
  private static final int NOT_BARE = 0;
  private static final int BARE = 1;
  private static final int BARE_ASCII = 2;

  private BatchCodec() {}

  /** Appends a batch, preceded by its length in four bytes. */
  public static void encode(Batch batch, ByteBuilder out) {
    int start = out.size();
    out.writeInt(0);
    out.writeInt(batch.size());
    NarrowLongs.write(batch.origins, batch.size(), out);
    out.write(batch.places == null ? 0 : 1);
    if (batch.places != null) {
      NarrowLongs.write(batch.places, batch.size(), out);
    }
    for (int i = 0; i < batch.width(); i++) {
      encode(batch.column(i), out);
    }

    Bytes.putInt(out.array(), start, out.size() - start - 4);
  }

  private static void encode(Column column, ByteBuilder out) {
    int size = column.size();
    Type.Kind kind = column.type().kind();
    out.write(column.mayHaveNulls() ? 1 : 0);
    if (column.mayHaveNulls()) {
      encodeNulls(column, out);
    }
    if (kind.hasSecondPart()) {
      encodeParts(column, out);
    }
    if (!kind.isBytes()) {
      NarrowLongs.write(column.values, size, out);
    }
    if (kind.isBytes() || column.hasWide(0, size)) {
      encodeBytes(column, out);
    }
  }

  private static void encodeParts(Column column, ByteBuilder out) {
    long[] wide = new long[column.size()];
    for (int row = 0; row < wide.length; row++) {
      wide[row] = column.parts[row];
    }
    NarrowLongs.write(wide, wide.length, out);
  }

  private static void encodeNulls(Column column, ByteBuilder out) {
    for (int row = 0; row < column.size(); row++) {
      out.write(column.nulls[row] ? 1 : 0);
    }
  }

  private static void encodeBytes(Column column, ByteBuilder out) {
    BareText bare = column.bare;
    out.write(bare == null ? NOT_BARE : bare.isAscii() ? BARE_ASCII : BARE);
    if (bare != null) {
      out.write(bare.delimiter());
    }
    long[] lengths = new long[column.size()];
    for (int row = 0; row < lengths.length; row++) {
      lengths[row] = column.byteLength(row);
    }
    NarrowLongs.write(lengths, lengths.length, out);
    column.writeBytes(0, column.size(), out);
  }

  /** Reads the next batch of a stream, or returns null at its end. */
  public static @Nullable Batch read(InputStream in, Schema schema) throws IOException {
    byte[] header = in.readNBytes(4);
    if (header.length == 0) {
      return null;
    }
    int length = header.length == 4 ? Bytes.getInt(header, 0) : 1;
    byte[] body = new byte[length + Bytes.SLACK];
    if (in.readNBytes(body, 0, length) != length) {
      throw new EOFException("a staged file ends in the middle of a batch");
    }
    ByteBuffer buffer = ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN).position(4);
    long[] origins = NarrowLongs.read(buffer, body, Bytes.getInt(body, 0));
    long[] places = buffer.get() == 0 ? null : NarrowLongs.read(buffer, body, origins.length);
    Column[] columns = new Column[schema.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = decode(buffer, body, schema.type(i), origins.length);
    }
    return new Batch(columns, origins, places, origins.length);
  }

  private static Column decode(ByteBuffer in, byte[] body, Type type, int size) {
    boolean[] nulls = in.get() == 1 ? decodeNulls(in, size) : Column.NO_NULLS;
    int[] parts = type.kind().hasSecondPart() ? decodeParts(in, body, size) : Column.NO_PARTS;
    long[] numbers = type.kind().isBytes() ? null : NarrowLongs.read(in, body, size);
    if (numbers != null) {
      Column column = new Column(type, size, numbers, parts, body, nulls);
      if (!column.hasWide(0, size)) {
        return column;
      }
    }
    int known = in.get();
    BareText bare = known == NOT_BARE ? null : new BareText(in.get(), known == BARE_ASCII, -1);
    long[] spans = decodeSpans(in, body, size);
    for (int row = 0; numbers != null && row < size; row++) {
      spans[row] = parts[row] == Column.WIDE ? spans[row] : numbers[row];
    }
    Column column = new Column(type, size, spans, parts, body, nulls);
    return bare == null ? column : column.knownAs(bare);
  }

  private static int[] decodeParts(ByteBuffer in, byte[] body, int size) {
    long[] wide = NarrowLongs.read(in, body, size);
    int[] parts = new int[size];
    for (int row = 0; row < size; row++) {
      parts[row] = (int) wide[row];
    }
    return parts;
  }

  private static boolean[] decodeNulls(ByteBuffer in, int size) {
    boolean[] nulls = new boolean[size];
    for (int row = 0; row < size; row++) {
      nulls[row] = in.get() == 1;
    }
    return nulls;
  }

  /** Reads the values' lengths, and passes over their bytes, which follow. */
  private static long[] decodeSpans(ByteBuffer in, byte[] body, int size) {
    long[] spans = NarrowLongs.read(in, body, size);
    int at = in.position();
    for (int row = 0; row < size; row++) {
      int length = (int) spans[row];
      spans[row] = Column.span(at, length);
      at += length;
    }
    in.position(at);
    return spans;
  }
}
