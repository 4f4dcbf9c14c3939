package dev.keyway.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A database server that starts once for all tests of a JVM, and gives each a database. */
final class SharedServer {
  private final Starter starter;
  private final String options;
  private @Nullable Running running;

  /** Starts a server. */
  @FunctionalInterface
  interface Starter {
    Running start() throws IOException;
  }

  /**
   * A server's address.
   *
   * @param url has {@code %s} for a database's name
   * @param first a database that the server starts with
   */
  record Running(String url, String first) {
    ScratchDatabase database(String name) {
      return new ScratchDatabase(url.formatted(name));
    }

    ScratchDatabase admin() {
      return database(first);
    }
  }

  /** The options follow the name in CREATE DATABASE. */
  SharedServer(Starter starter, String options) {
    this.starter = starter;
    this.options = options;
  }

  synchronized ScratchDatabase newDatabase() {
    try {
      running = running == null ? starter.start() : running;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String name = ScratchDatabase.newName();
    running.admin().run("CREATE DATABASE " + name + " " + options);
    return running.database(name);
  }
}
