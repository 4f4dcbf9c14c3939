package dev.keyway.run.state;

import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a command says about runs that did not finish.
 *
 * @param stateDir the folder of their records
 * @param assumesLoaded the user's answer to a doubt that an earlier run reported; null if none
 */
public record RerunOptions(Start start, Path stateDir, @Nullable Boolean assumesLoaded) {
  /** Where a run starts if an earlier one with its parameters did not finish. */
  public enum Start {
    /** At the top, unless that would append the same files again. */
    PLAIN,
    /** After the last entry that was published. */
    RESUME,
    /** At the top. */
    RESTART
  }

  /** The user's folder for such records, as the system's conventions name it. */
  public static Path defaultStateDir() {
    return Stream.of("XDG_STATE_HOME", "LOCALAPPDATA")
        .map(System::getenv)
        .filter(folder -> folder != null && !folder.isEmpty())
        .findFirst()
        .map(Path::of)
        .orElseGet(
            () ->
                Path.of(
                    Objects.requireNonNullElse(
                        System.getenv("HOME"), System.getProperty("user.home")),
                    ".local",
                    "state"))
        .resolve("keyway");
  }
}
