package dev.keyway.io.s3;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import org.apache.beam.sdk.io.fs.MatchResult;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * Reads one version of an object, in ranges. They start small after each seek and grow while the
 * reading goes on, so that a header costs little and a scan takes few requests.
 */
final class S3Reader implements SeekableByteChannel {
  private static final int FIRST_RANGE = 256 << 10;
  private static final int LARGEST_RANGE = 32 << 20;
  private static final int RANGE_GROWTH = 8;

  private final S3Path path;
  private MatchResult.@Nullable Metadata object;
  private @Nullable ResponseInputStream<GetObjectResponse> range;
  private long rangeEnd;
  private long rangeLength = FIRST_RANGE;
  private long position;
  private boolean isOpen = true;

  S3Reader(S3Path path) {
    this.path = path;
  }

  private MatchResult.Metadata object() throws IOException {
    if (!isOpen) {
      throw new ClosedChannelException();
    }
    if (object == null) {
      object = S3Api.describe(path);
    }
    return object;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    if (position >= size()) {
      return -1;
    }
    if (range != null) {
      try {
        return readFrom(range, target);
      } catch (IOException dropped) {
        // S3 closes a connection that stands idle while a slow step works on what was read.
        endRange();
      }
    }
    return readFrom(startRange(target.remaining()), target);
  }

  private ResponseInputStream<GetObjectResponse> startRange(int wanted) throws IOException {
    String version = object().checksum();
    rangeEnd = Math.min(size(), position + Math.max(wanted, rangeLength));
    rangeLength = Math.min(LARGEST_RANGE, rangeLength * RANGE_GROWTH);
    range =
        S3Api.call(
            path,
            s3 ->
                s3.getObject(
                    request ->
                        request
                            .bucket(path.bucket())
                            .key(path.key())
                            .ifMatch(version)
                            .range("bytes=" + position + "-" + (rangeEnd - 1))));
    return range;
  }

  private int readFrom(ResponseInputStream<GetObjectResponse> in, ByteBuffer target)
      throws IOException {
    int wanted = (int) Math.min(target.remaining(), rangeEnd - position);
    ByteBuffer heap = target.hasArray() ? target.slice() : ByteBuffer.allocate(wanted);
    if (in.readNBytes(heap.array(), heap.arrayOffset(), wanted) < wanted) {
      throw new EOFException("the connection to S3 broke off");
    }
    if (target.hasArray()) {
      target.position(target.position() + wanted);
    } else {
      target.put(heap);
    }
    position += wanted;
    if (position == rangeEnd) {
      endRange();
    }
    return wanted;
  }

  /** A range that was read to its end leaves its connection for the next request. */
  private void endRange() throws IOException {
    ResponseInputStream<GetObjectResponse> ended = range;
    range = null;
    if (ended != null && position == rangeEnd) {
      ended.close();
    } else if (ended != null) {
      ended.abort();
    }
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public SeekableByteChannel position(long newPosition) throws IOException {
    if (newPosition != position) {
      endRange();
      rangeLength = FIRST_RANGE;
      position = newPosition;
    }
    return this;
  }

  @Override
  public long size() throws IOException {
    return object().sizeBytes();
  }

  @Override
  public int write(ByteBuffer source) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return isOpen;
  }

  @Override
  public void close() throws IOException {
    isOpen = false;
    endRange();
  }
}
