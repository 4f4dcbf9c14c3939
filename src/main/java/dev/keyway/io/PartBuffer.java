package dev.keyway.io;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Stages a part in memory outside the heap, for a launcher that appends it to its file a moment
 * later. The bytes then reach the disk once, not twice. When the memory is used up, a task waits as
 * long as the launcher has parts to append. After that its bytes go to the part's file, as any
 * other part's do.
 */
public final class PartBuffer extends OutputStream {
  private static final int CHUNK_BYTES = 1 << 18;
  private static final Deque<ByteBuffer> FREE = new ArrayDeque<>();
  private static long allocatedBytes;
  private static int pendingMoves;

  private final String path;
  private final long mostBytes;
  private final List<ByteBuffer> chunks = new ArrayList<>();
  private @Nullable OutputStream overflow;
  private long size;

  /** {@code mostBytes} bounds the memory of all this JVM's buffers together. */
  public PartBuffer(String path, long mostBytes) {
    this.path = path;
    this.mostBytes = mostBytes;
  }

  /** Lets tasks wait for the memory that a move will free. The move must not depend on any task. */
  @SuppressWarnings("FutureReturnValueIgnored") // The move's own future tells of its failure.
  public static void expect(CompletionStage<?> move) {
    countMoves(1);
    move.whenComplete((done, failure) -> countMoves(-1));
  }

  private static synchronized void countMoves(int more) {
    pendingMoves += more;
    PartBuffer.class.notifyAll();
  }

  private static synchronized @Nullable ByteBuffer takeChunk(long mostBytes)
      throws InterruptedIOException {
    if (FREE.isEmpty() && allocatedBytes + CHUNK_BYTES <= mostBytes) {
      allocatedBytes += CHUNK_BYTES;
      return ByteBuffer.allocateDirect(CHUNK_BYTES);
    }
    try {
      while (FREE.isEmpty() && pendingMoves > 0) {
        PartBuffer.class.wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    return FREE.pollFirst();
  }

  private static synchronized void free(ByteBuffer chunk) {
    FREE.addFirst(chunk.clear());
    PartBuffer.class.notifyAll();
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    size += length;
    int done = 0;
    while (done < length && overflow == null) {
      if (chunks.isEmpty() || !chunks.get(chunks.size() - 1).hasRemaining()) {
        grow();
        continue;
      }
      ByteBuffer last = chunks.get(chunks.size() - 1);
      int count = Math.min(length - done, last.remaining());
      last.put(bytes, offset + done, count);
      done += count;
    }
    if (overflow != null) {
      overflow.write(bytes, offset + done, length - done);
    }
  }

  private void grow() throws IOException {
    ByteBuffer chunk = takeChunk(mostBytes);
    if (chunk == null) {
      overflow = Storage.create(path);
    } else {
      chunks.add(chunk);
    }
  }

  @Override
  public void close() throws IOException {
    if (overflow != null) {
      overflow.close();
    }
  }

  /** The part that was written, which can only be moved into a file, and only once. */
  public Part toPart(long rows) {
    return new Part(path, rows, size, new Head(chunks));
  }

  /** The first bytes of a part. They stay in this JVM, also when a failure's report lists it. */
  static final class Head implements Serializable {
    private static final long serialVersionUID = 1L;
    private final transient List<ByteBuffer> chunks;

    private Head(List<ByteBuffer> chunks) {
      this.chunks = chunks;
    }

    /** Appends the bytes to a file, frees their memory, and returns how many they were. */
    long moveTo(FileChannel target) throws IOException {
      long moved = 0;
      for (ByteBuffer chunk : chunks) {
        for (chunk.flip(); chunk.hasRemaining(); ) {
          moved += target.write(chunk);
        }
        free(chunk);
      }
      chunks.clear();
      return moved;
    }
  }
}
