package dev.keyway.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A private temporary file, which sealing uploads. Formats may thus go back to write a header. */
final class RemoteDraft implements Draft {
  private final String url;
  private final Path file;
  private @Nullable Upload upload;

  RemoteDraft(String url, Consumer<Path> listener) throws IOException {
    this.url = url;
    file = Drafts.temporary();
    listener.accept(file);
  }

  @Override
  public void write(Content content) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      content.writeTo(channel.position(channel.size()));
    }
  }

  @Override
  public Path file() {
    return file;
  }

  @Override
  public void seal() throws IOException {
    upload = BeamStore.of(url).upload(url);
    Files.copy(file, Channels.newOutputStream(upload.channel()));
    upload.finish();
  }

  @Override
  public void publish() throws IOException {
    requireNonNull(upload, "a draft is sealed before it is published").publish();
    upload = null;
  }

  @Override
  public void close() {
    try {
      Files.deleteIfExists(file);
      if (upload != null) {
        upload.abort();
      }
    } catch (IOException unreachable) {
      // The run has failed already, and an upload that is never completed stays invisible.
    }
  }
}
