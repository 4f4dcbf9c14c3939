package dev.keyway.run.entry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Durations;
import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import dev.keyway.io.Storage;
import dev.keyway.pipeline.Scope;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * {@code command}: starts a program with no shell and no input. Each item is one argument, whatever
 * is filled into it.
 */
record ExternalCommand(List<String> arguments, Path folder, Duration timeout) implements Action {
  private static final int LONGEST_LINE = 8192;
  private static final long LAST_OUTPUT_MILLIS = 2000;
  private static final long GRACE_SECONDS = 5;
  private static final Pattern SHELL =
      Pattern.compile("(?i)(.*[/\\\\])?((ba|da|k|z)?sh|cmd|pwsh|powershell)(\\.exe)?");
  private static final Pattern SCRIPT_OPTION = Pattern.compile("(?i)-[a-z]*c|-command|/c");
  private static final Pattern BATCH_FILE = Pattern.compile("(?i).*\\.(bat|cmd)");
  private static final Pattern SHELL_SYNTAX = Pattern.compile("[$`\"';&|<>()%\\r\\n]");

  static ExternalCommand of(ConfigNode command, Scope scope, Path folder, Duration timeout) {
    List<ConfigNode> items = command.list();
    List<String> arguments = new ArrayList<>(scope.texts(command));
    if (arguments.isEmpty() || arguments.get(0).isBlank()) {
      throw command.invalid("command needs a program, and then its arguments: [./notify, done]");
    }
    for (int i = 1; i < items.size(); i++) {
      if (isShellText(arguments, i)) {
        refuseSyntax(items.get(i), scope);
      }
    }
    if (arguments.get(0).contains("/")) {
      arguments.set(0, scope.path(items.get(0)));
    }
    return new ExternalCommand(arguments, folder, timeout);
  }

  /** Whether the user's own program will hand an argument to a shell as its script. */
  private static boolean isShellText(List<String> arguments, int position) {
    return BATCH_FILE.matcher(arguments.get(0)).matches()
        || (SCRIPT_OPTION.matcher(arguments.get(position - 1)).matches()
            && arguments.subList(0, position).stream().anyMatch(SHELL.asMatchPredicate()));
  }

  private static void refuseSyntax(ConfigNode item, Scope scope) {
    scope
        .values(item)
        .forEach(
            (name, value) -> {
              if (SHELL_SYNTAX.matcher(value).find()) {
                throw item.invalid(
                    "a shell would read the value of ${%1$s} as part of its script; make it an argument: [sh, -c, 'echo \"$1\"', sh, \"${%1$s}\"]"
                        .formatted(name));
              }
            });
  }

  @Override
  public String describe() {
    return "command " + program();
  }

  private String program() {
    return KeywayException.printable(Storage.shorten(arguments.get(0)));
  }

  @Override
  public String run(Consumer<String> output) throws IOException, InterruptedException {
    Process process = start();
    AtomicReference<String> last = new AtomicReference<>("");
    Thread reader =
        new Thread(
            () ->
                readLines(
                    process, output.andThen(line -> last.set(line.isBlank() ? last.get() : line))),
            "keyway-command");
    reader.setDaemon(true);
    reader.start();
    boolean hasEnded = false;
    try {
      process.getOutputStream().close();
      hasEnded = process.waitFor(timeout.toSeconds(), TimeUnit.SECONDS);
    } finally {
      if (!hasEnded) {
        stop(process);
      }
    }
    // A process that it left in the background may keep the output open for ever.
    reader.join(LAST_OUTPUT_MILLIS);
    if (hasEnded && process.exitValue() == 0) {
      return "done";
    }
    String outcome =
        hasEnded
            ? " failed with exit status " + process.exitValue()
            : " was stopped after its timeout of " + Durations.spell(timeout);
    String line = Secret.redact(String.valueOf(last.get()));
    throw KeywayException.failed(
        "the command "
            + program()
            + outcome
            + (line.isEmpty() ? "" : ". Its last line: " + KeywayException.quote(line)));
  }

  private Process start() {
    if (!Files.isDirectory(folder)) {
      throw KeywayException.failed(
          "cannot start the command "
              + program()
              + ": there is no folder "
              + KeywayException.quote(folder.toString()));
    }
    try {
      return new ProcessBuilder(arguments)
          .directory(folder.toFile())
          .redirectErrorStream(true)
          .start();
    } catch (IOException e) {
      String reason = ExceptionUtils.getRootCause(e).getMessage();
      String mend =
          arguments.get(0).contains(" ")
              ? ". No shell splits it, so write each argument as an item: [cp, a, b]"
              : "";
      throw KeywayException.failed(
          "cannot start the command "
              + program()
              + ": "
              + String.valueOf(reason).replaceFirst("^error=\\d+, ", "")
              + mend,
          e);
    }
  }

  private static void readLines(Process process, Consumer<String> lines) {
    StringBuilder line = new StringBuilder();
    try (Reader in = process.inputReader(UTF_8)) {
      for (int next = in.read(); next >= 0; next = in.read()) {
        if (next == '\n') {
          lines.accept(line.toString().stripTrailing());
          line.setLength(0);
        } else if (line.length() < LONGEST_LINE) {
          line.append((char) next);
        }
      }
    } catch (IOException stopped) {
      // Stopping a process closes its output.
    }
    if (!line.isEmpty()) {
      lines.accept(line.toString());
    }
  }

  /** Asks it and all that it started to end, and then makes them. */
  private static void stop(Process process) throws InterruptedException {
    List<ProcessHandle> all =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    all.forEach(ProcessHandle::destroy);
    try {
      process.waitFor(GRACE_SECONDS, TimeUnit.SECONDS);
    } finally {
      all.forEach(ProcessHandle::destroyForcibly);
    }
  }

  @Override
  public List<String> takes() {
    return arguments.stream()
        .skip(1)
        .filter(argument -> !argument.isBlank())
        .map(argument -> "*" + File.separator + Storage.name(argument))
        .toList();
  }
}
