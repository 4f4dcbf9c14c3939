package dev.keyway.run.entry;

import dev.keyway.io.Storage;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** {@code delete}: removes the files that a path or a glob matches, which may be none. */
record FileDeletion(String glob) implements Action {
  @Override
  public String describe() {
    return "delete " + Storage.shorten(glob);
  }

  @Override
  public String run(Consumer<String> output) throws IOException {
    List<String> files = FileTransfer.match(glob);
    for (String file : files) {
      Storage.delete(file);
    }
    return FileTransfer.count(files.size());
  }

  @Override
  public List<String> takes() {
    return List.of(glob);
  }
}
