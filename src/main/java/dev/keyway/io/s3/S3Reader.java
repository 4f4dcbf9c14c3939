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

  /** The size and the ETag, from the first answer. */
  private long size = -1;

  private @Nullable String version;
  private @Nullable ResponseInputStream<GetObjectResponse> range;
  private long rangeEnd;
  private long rangeLength = FIRST_RANGE;
  private long position;
  private boolean isOpen = true;

  S3Reader(S3Path path) {
    this.path = path;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    if (!isOpen) {
      throw new ClosedChannelException();
    }
    if (size < 0) {
      try {
        startRange(target.remaining());
      } catch (EOFException pastTheEnd) {
        return -1;
      }
    }
    if (position >= size) {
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
    long last = position + Math.max(wanted, rangeLength) - 1;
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
                            .range("bytes=" + position + "-" + last)));
    GetObjectResponse answer = range.response();
    String extent = answer.contentRange();
    version = answer.eTag();
    size =
        extent == null
            ? answer.contentLength()
            : Long.parseLong(extent.substring(extent.indexOf('/') + 1));
    rangeEnd = Math.min(size, last + 1);
    if (extent == null && position > 0) {
      throw new IOException("the store ignores the range of a request");
    }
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
    if (size < 0) {
      MatchResult.Metadata object = S3Api.describe(path);
      version = object.checksum();
      size = object.sizeBytes();
    }
    return size;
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
