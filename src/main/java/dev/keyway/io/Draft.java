package dev.keyway.io;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * The next version of an output file, which no reader sees until it is published. Write it, {@link
 * #seal} it, then {@link #publish} it. One thread uses it at a time.
 */
public sealed interface Draft extends AutoCloseable permits LocalDraft, RemoteDraft {
  /**
   * Starts an empty draft for a path or a URL.
   *
   * @param listener hears the draft's local file, so as to remove it if this process is killed
   */
  static Draft of(String path, Consumer<Path> listener) throws IOException {
    return Storage.isLocal(path) ? new LocalDraft(path, listener) : new RemoteDraft(path, listener);
  }

  /** Writes to a draft, through a channel that stands at its end. */
  @FunctionalInterface
  interface Content {
    void writeTo(FileChannel channel) throws IOException;
  }

  /** The local file that holds the draft until it is published. */
  Path file();

  void write(Content content) throws IOException;

  /** Ends the writing, and does all that can be done short of publishing. */
  void seal() throws IOException;

  /** Replaces the destination, atomically and durably. */
  void publish() throws IOException;

  /** Removes a draft that was not published, as far as it can. */
  @Override
  void close();
}
