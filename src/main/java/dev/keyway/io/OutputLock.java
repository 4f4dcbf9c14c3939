package dev.keyway.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.io.IOUtils;

/**
 * Keeps other runs that take it from replacing a local file. It is a hidden file beside that one,
 * and the system releases it however the process ends. The thread that takes it must close it.
 */
public final class OutputLock implements AutoCloseable {
  /** The system's locks belong to a process, so its threads take turns here. */
  private static final ReentrantLock THREADS = new ReentrantLock();

  private final Path file;
  private final FileChannel channel;

  private OutputLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /** Waits for the lock of a file, whose folder exists. */
  @SuppressWarnings("LockNotBeforeTry") // It is held until the result is closed.
  public static OutputLock take(Path output) throws IOException {
    Path file =
        Drafts.lockBeside(Files.exists(output) ? output.toRealPath() : output.toAbsolutePath());
    THREADS.lock();
    FileChannel channel = null;
    try {
      // A holder deletes the file and then marks it, so whoever waited on that one starts over.
      do {
        IOUtils.closeQuietly(channel);
        channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        channel.lock();
      } while (channel.size() > 0);
      return new OutputLock(file, channel);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(channel);
      THREADS.unlock();
      throw e;
    }
  }

  @Override
  public void close() {
    try (channel) {
      Files.delete(file);
      channel.write(ByteBuffer.allocate(1));
    } catch (IOException stays) {
      // The next run takes the same file.
    } finally {
      THREADS.unlock();
    }
  }
}
