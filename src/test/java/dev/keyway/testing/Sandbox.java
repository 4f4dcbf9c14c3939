package dev.keyway.testing;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.cli.Keyway;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A folder in which a test writes files and runs the command line, in its own JVM. */
public final class Sandbox {
  private final Path folder;

  /** What a command did. The folder's path is left out of what it printed. */
  public record Outcome(int status, String out, String err) {
    /** Asserts that it succeeded. */
    public Outcome succeeded() {
      assertThat(err, status, is(0));
      return this;
    }

    /** Asserts its exit status, and returns its message. */
    public String failedWith(int expected) {
      assertThat(out + err, status, is(expected));
      return err.strip().replaceFirst("^keyway: ", "");
    }
  }

  public Sandbox(Path folder) {
    this.folder = folder;
  }

  public Path path(String name) {
    return folder.resolve(name);
  }

  public Sandbox write(String name, String text) {
    try {
      Files.createDirectories(path(name).getParent());
      Files.writeString(path(name), text);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String read(String name) {
    try {
      return Files.readString(path(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A CSV file's lines below the header, sorted. */
  public List<String> rows(String name) {
    return read(name).lines().skip(1).sorted().toList();
  }

  /** Writes {@code pipeline.yaml} and runs it. */
  public Outcome run(String pipeline, String... options) {
    return write("pipeline.yaml", pipeline).keyway("run", "pipeline.yaml", options);
  }

  /** Runs a command on one of the folder's files. */
  public Outcome keyway(String command, String file, String... options) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] args =
        Stream.of(
                List.of(command, path(file).toString()),
                command.equals("run") && !List.of(options).contains("--state-dir")
                    ? List.of("--state-dir=" + path(".state"))
                    : List.<String>of(),
                List.of(options))
            .flatMap(List::stream)
            .toArray(String[]::new);
    int status = new Keyway().execute(new PrintWriter(out), new PrintWriter(err), args);
    String prefix = folder + File.separator;
    return new Outcome(
        status, out.toString().replace(prefix, ""), err.toString().replace(prefix, ""));
  }
}
