package dev.keyway.run.entry;

import dev.keyway.pipeline.Entry;
import dev.keyway.pipeline.Scope;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** What a file entry, a wait or a command does. Making one checks its settings and does nothing. */
public interface Action {
  /** How long a wait or a command may take, unless the entry says. */
  Duration DEFAULT_TIMEOUT = Duration.ofHours(1);

  static Action of(Entry entry, Scope scope) {
    ConfigNode settings = entry.settings();
    Duration timeout = settings.find("timeout").map(scope::duration).orElse(DEFAULT_TIMEOUT);
    return switch (entry.kind()) {
      case COMMAND ->
          ExternalCommand.of(
              entry.subject(),
              scope,
              settings
                  .find("folder")
                  .map(folder -> Path.of(path(folder, scope)))
                  .orElse(entry.subject().folder()),
              timeout);
      case WAIT -> new FileWait(path(entry.subject(), scope), timeout);
      case DELETE -> new FileDeletion(path(entry.subject(), scope));
      case MOVE, COPY ->
          new FileTransfer(
              entry.kind() == Entry.Kind.MOVE,
              path(entry.subject(), scope),
              path(settings.get("to"), scope),
              scope.text(settings.get("to")).endsWith("/"),
              scope.flag(settings, "overwrite", false));
      case SQL, PIPELINE, VALUE ->
          throw new IllegalArgumentException(entry.kind() + " is no action");
    };
  }

  /** With an empty value, {@code ${folder}/*} would reach files that nobody meant. */
  private static String path(ConfigNode setting, Scope scope) {
    scope.requireValues(setting);
    return scope.path(setting);
  }

  /** What it would do, as {@code move inbox/*.csv to done}. It holds no argument of a command. */
  String describe();

  /**
   * Does it, unless the thread is interrupted.
   *
   * @param output takes each line that a command prints
   * @return what it did, in a few words
   */
  String run(Consumer<String> output) throws IOException, InterruptedException;

  /** Globs for the files that it may copy, move or hand on, so that they can be replaced later. */
  default List<String> takes() {
    return List.of();
  }
}
